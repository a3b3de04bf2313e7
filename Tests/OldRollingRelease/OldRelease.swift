/// This release's models, under names that a test which also imports the newer release can use.
package enum Old {
    package typealias Schema = RollingSchema
    package typealias Project = OldRollingRelease.Project
    package typealias Ticket = OldRollingRelease.Ticket
}

/// This release's models, under names that a test which also imports the older release can use.
package enum New {
    package typealias Schema = RollingSchema
    package typealias Project = NewRollingRelease.Project
    package typealias Ticket = NewRollingRelease.Ticket
    package typealias Notice = NewRollingRelease.Notice
}

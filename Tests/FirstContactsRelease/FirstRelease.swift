import Foundation
import RuntimeSupport

/// Runs the first release of the app in docs/guides/five-releases.md, which saves three people in two teams of one name.
package func runFirstRelease(at url: URL) throws {
    let context = ModelContext(try ModelContainer(for: ContactsSchema.self, at: url))
    context.insert(Person(name: "Ada King Lovelace", phone: "007", fax: "1", team: Team(name: "Engines")))
    try context.save()
    context.insert(Person(name: "Grace Hopper", team: Team(name: "Engines")))
    context.insert(Person(name: "Hypatia"))
    try context.save()
}

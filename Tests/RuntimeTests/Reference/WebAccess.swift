import LabModels
import RuntimeSupport

protocol WebObject: PersistentObject {
    var serial: Int { get }
    var weight: Int { get set }
    var code: Int? { get set }
}

extension Thing: WebObject {}
extension Pin: WebObject {}

/// A copy of a to-many, whatever its type.
struct ListValue {
    let read: () -> [Int]
    let appending: (any WebObject) -> ListValue
    let removing: (any WebObject) -> ListValue
    let assign: (any WebObject) -> Void

    init<Owner: WebObject, List: RelationshipCollection>(_ list: List, of path: ReferenceWritableKeyPath<Owner, List>)
    where List.Element: WebObject {
        func changed(_ change: (inout List) -> Void) -> ListValue {
            var copy = list
            change(&copy)
            return ListValue(copy, of: path)
        }
        read = { list.map(\.serial) }
        appending = { member in changed { $0.append(member as! List.Element) } }
        removing = { member in changed { $0.remove(member as! List.Element) } }
        assign = { ($0 as! Owner)[keyPath: path] = list }
    }
}

/// One relationship of the Web schema, through its generated property and its query field.
struct WebAccess {
    var read: (any WebObject) -> [Int]
    var count: (any WebObject) -> Int
    var link: (any WebObject, any WebObject) -> Void
    /// Nil for a required to-one, which only its inverse can empty.
    var unlink: ((any WebObject, any WebObject) -> Void)?
    var insert: ((any WebObject, any WebObject, Int) -> Void)?
    var reorder: ((any WebObject, Reordering) -> Void)?
    var replace: ((any WebObject, [any WebObject]) -> Void)?
    var removeWeighing: ((any WebObject, Int) -> Void)?
    var copy: ((any WebObject) -> ListValue)?
    var member: ((any WebObject, Int) -> any WebObject)?
    var removeAtOffsets: ((any WebObject, [Int]) -> Void)?
    /// The serials of the owners that hold an object of the given weight or more.
    var query: (ModelContext, Int) throws -> [Int]

    static func one<Owner: WebObject, Other: WebObject>(
        _ path: ReferenceWritableKeyPath<Owner, Other?>, _ test: @escaping (Fields<Owner>, Int) -> Condition
    ) -> WebAccess {
        WebAccess(
            read: { ($0 as! Owner)[keyPath: path].map { [$0.serial] } ?? [] },
            count: { ($0 as! Owner)[keyPath: path] == nil ? 0 : 1 },
            link: { ($0 as! Owner)[keyPath: path] = ($1 as! Other) },
            unlink: { owner, _ in (owner as! Owner)[keyPath: path] = nil },
            query: query(test))
    }

    static func required<Other: WebObject>(
        _ path: ReferenceWritableKeyPath<Part, Other>, _ test: @escaping (Fields<Part>, Int) -> Condition
    ) -> WebAccess {
        WebAccess(
            read: { [($0 as! Part)[keyPath: path].serial] }, count: { _ in 1 },
            link: { ($0 as! Part)[keyPath: path] = $1 as! Other },
            query: query(test))
    }

    static func many<Owner: WebObject, List: RelationshipCollection>(
        _ path: ReferenceWritableKeyPath<Owner, List>, _ test: @escaping (Fields<Owner>, Int) -> Condition
    ) -> WebAccess where List.Element: WebObject {
        WebAccess(
            read: { ($0 as! Owner)[keyPath: path].map(\.serial) }, count: { ($0 as! Owner)[keyPath: path].count },
            link: { ($0 as! Owner)[keyPath: path].append($1 as! List.Element) },
            unlink: { ($0 as! Owner)[keyPath: path].remove($1 as! List.Element) },
            replace: { ($0 as! Owner)[keyPath: path].replaceAll(with: $1.map { $0 as! List.Element }) },
            removeWeighing: { owner, weight in (owner as! Owner)[keyPath: path].removeAll { $0.weight == weight } },
            copy: { ListValue(($0 as! Owner)[keyPath: path], of: path) },
            member: { ($0 as! Owner)[keyPath: path][$1] },
            removeAtOffsets: { ($0 as! Owner)[keyPath: path].remove(atOffsets: $1) },
            query: query(test))
    }

    static func ordered<Owner: WebObject, Other: WebObject>(
        _ path: ReferenceWritableKeyPath<Owner, OrderedToMany<Other>>,
        _ test: @escaping (Fields<Owner>, Int) -> Condition
    ) -> WebAccess {
        var access = many(path, test)
        access.insert = { ($0 as! Owner)[keyPath: path].insert($1 as! Other, at: $2) }
        access.reorder = { $1.apply(to: &($0 as! Owner)[keyPath: path]) }
        return access
    }

    private static func query<Owner: WebObject>(_ test: @escaping (Fields<Owner>, Int) -> Condition) -> (
        ModelContext, Int
    ) throws -> [Int] {
        { context, weight in try context.fetch(Owner.where { test($0, weight) }).map(\.serial) }
    }

    static var byName: [String: WebAccess] {
        var table: [String: WebAccess] = [:]
        table["friends"] = ordered(\Thing.friends) { owner, least in owner.friends.any { $0.weight >= least } }
        table["spouse"] = one(\Thing.spouse) { $0.spouse.weight >= $1 }
        table["favourite"] = one(\Thing.favourite) { $0.favourite != nil && !($0.favourite.weight < $1) }
        table["shelf"] = one(\Thing.shelf) { $0.shelf.weight >= $1 }
        table["shelved"] = ordered(\Crate.shelved) { owner, least in owner.shelved.any { $0.weight >= least } }
        table["pins"] = many(\Crate.pins) { owner, least in owner.pins.count { $0.weight >= least } > 0 }
        table["pinCrate"] = one(\Pin.crate) { $0.crate.weight >= $1 }
        table["balls"] = many(\Crate.balls) { owner, least in !owner.balls.all { $0.weight < least } }
        table["ballCrate"] = one(\Ball.crate) { $0.crate.weight >= $1 }
        table["lid"] = one(\Crate.lid) { $0.lid.weight >= $1 }
        table["lidOf"] = one(\Ball.lidOf) { $0.lidOf != nil && !($0.lidOf.weight < $1) }
        table["route"] = ordered(\Crate.route) { owner, least in owner.route.any { $0.weight >= least } }
        table["stops"] = ordered(\Ball.stops) { owner, least in owner.stops.any { $0.weight >= least } }
        table["parts"] = many(\Crate.parts) { owner, least in owner.parts.any { $0.weight >= least } }
        table["whole"] = required(\Part.whole) { $0.whole.weight >= $1 }
        table["marks"] = many(\Ball.marks) { owner, least in owner.marks.any { $0.weight >= least } }
        table["marked"] = one(\Pin.marked) { $0.marked.weight >= $1 }
        table["watched"] = many(\Ball.watched) { owner, least in owner.watched.any { $0.weight >= least } }
        table["labels"] = many(\Ball.labels) { owner, least in owner.labels.any { $0.weight >= least } }
        table["labelled"] = many(\Pin.labelled) { owner, least in owner.labelled.any { $0.weight >= least } }
        table["anchor"] = required(\Part.anchor) { $0.anchor.weight >= $1 }
        table["tokens"] = ordered(\Crate.tokens) { owner, least in owner.tokens.any { $0.weight >= least } }
        table["holder"] = one(\Pin.holder) { $0.holder.weight >= $1 }
        table["stickers"] = many(\Crate.stickers) { owner, least in owner.stickers.any { $0.weight >= least } }
        table["badge"] = one(\Ball.badge) { $0.badge.weight >= $1 }
        table["badgeOf"] = one(\Pin.badgeOf) { $0.badgeOf.weight >= $1 }
        return table
    }
}

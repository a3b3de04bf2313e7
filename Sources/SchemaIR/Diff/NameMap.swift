/// Says which of some old declarations became which of some new ones.
package struct NameMap: Sendable {
    /// The old names, under the new.
    package private(set) var oldNames: [String: String] = [:]
    /// The new names, under the old.
    package private(set) var newNames: [String: String] = [:]

    /// A former name applies only where the old side lacks the new one. Renames claim their names first, so that a
    /// name which one of them frees can be taken by another rename, or by something new.
    init(old: [Naming], new: [Naming]) {
        var unclaimed: Set<String> = Set(old.map(\.name))
        let renamed: [Naming] = new.filter { !$0.renamedFrom.isEmpty }
        let sorted: [Naming] = renamed.sorted(on: \.name)
        while let (former, name) = nextRename(among: sorted, unclaimed: unclaimed) {
            pair(former, name)
            unclaimed.remove(former)
        }
        for item in new where oldNames[item.name] == nil && unclaimed.contains(item.name) { pair(item.name, item.name) }
    }

    package init<Item: Declaration>(old: [Item], new: [Item]) {
        self.init(old: old.map(\.naming), new: new.map(\.naming))
    }

    /// Cases may also merge: an old one that is left over goes to the case that lists it among its former names. Then
    /// several old names have one new name.
    package init(cases old: [EnumType.Case], new: [EnumType.Case]) {
        self.init(old: old, new: new)
        guard newNames.count < old.count else { return }
        let named: [String: EnumType.Case] = old.byName()
        for item in new {
            // A name that the case had given up already is now that of another case, as is that of its own successor.
            let givenUp: [String] = oldNames[item.name].flatMap { named[$0]?.naming.renamedFrom } ?? []
            for former in item.naming.renamedFrom where newNames[former] == nil && !givenUp.contains(former) {
                if named[former]?.naming.renamedFrom.contains(item.name) == false { newNames[former] = item.name }
            }
        }
    }

    private func nextRename(among items: [Naming], unclaimed: Set<String>) -> (String, String)? {
        for item in items where oldNames[item.name] == nil && !unclaimed.contains(item.name) {
            if let former = item.renamedFrom.last(where: unclaimed.contains) { return (former, item.name) }
        }
        return nil
    }

    private mutating func pair(_ old: String, _ new: String) {
        oldNames[new] = old
        newNames[old] = new
    }

    /// The new name, or the same one if the declaration is gone.
    package func translate(_ old: String) -> String { newNames[old] ?? old }

    /// Each old declaration with what it became, and then those that are only new. Both runs are sorted by name.
    package func pairs<Item: Declaration>(old: [Item], new: [Item]) -> [(old: Item?, new: Item?)] {
        let named: [String: Item] = new.byName()
        return old.sortedByName().map { ($0, newNames[$0.name].flatMap { named[$0] }) }
            + new.filter { oldNames[$0.name] == nil }.sortedByName().map { (nil, $0) }
    }
}

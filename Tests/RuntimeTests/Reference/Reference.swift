/// What the Web schema should do, written as plainly as possible. It shares no code with the runtime or the compiler.
struct Reference {
    enum Kind: CaseIterable { case crate, ball, part, pin }
    enum Shape: Equatable {
        case one, required, arrival, ordered
        case byWeight(descending: Bool)
    }

    struct Relation {
        let name: String
        let owners: [Kind]
        let targets: [Kind]
        let shape: Shape
        var inverse: String?
        var rule: Rule = .nullify
        var deletesOrphans = false

        var isToOne: Bool { shape == .one || shape == .required }
    }

    struct Object: Equatable {
        let kind: Kind
        var weight = 0
        var code: Int?
        var links: [String: [Int]] = [:]
        /// The relationships with `deleteOrphans` that it has left since the last save.
        var departures: Set<String> = []
    }

    static let things: [Kind] = [.crate, .ball, .part]
    static let relations: [Relation] = [
        Relation(name: "friends", owners: things, targets: things, shape: .ordered, inverse: "friends"),
        Relation(name: "spouse", owners: things, targets: things, shape: .one, inverse: "spouse"),
        Relation(name: "favourite", owners: things, targets: [.pin], shape: .one),
        Relation(name: "shelf", owners: things, targets: [.crate], shape: .one, inverse: "shelved"),
        Relation(name: "shelved", owners: [.crate], targets: things, shape: .ordered, inverse: "shelf"),
        Relation(name: "pins", owners: [.crate], targets: [.pin], shape: .arrival, inverse: "pinCrate", rule: .cascade),
        Relation(name: "pinCrate", owners: [.pin], targets: [.crate], shape: .one, inverse: "pins"),
        Relation(
            name: "balls", owners: [.crate], targets: [.ball], shape: .byWeight(descending: true), inverse: "ballCrate",
            rule: .deny),
        Relation(name: "ballCrate", owners: [.ball], targets: [.crate], shape: .one, inverse: "balls"),
        Relation(name: "lid", owners: [.crate], targets: [.ball], shape: .one, inverse: "lidOf", rule: .cascade),
        Relation(name: "lidOf", owners: [.ball], targets: [.crate], shape: .one, inverse: "lid"),
        Relation(name: "route", owners: [.crate], targets: [.ball], shape: .ordered, inverse: "stops"),
        Relation(name: "stops", owners: [.ball], targets: [.crate], shape: .ordered, inverse: "route"),
        Relation(name: "parts", owners: [.crate], targets: [.part], shape: .arrival, inverse: "whole", rule: .cascade),
        Relation(name: "whole", owners: [.part], targets: [.crate], shape: .required, inverse: "parts"),
        Relation(name: "marks", owners: [.ball], targets: [.pin], shape: .arrival, inverse: "marked", rule: .noAction),
        Relation(name: "marked", owners: [.pin], targets: [.ball], shape: .one, inverse: "marks"),
        Relation(name: "watched", owners: [.ball], targets: [.pin], shape: .arrival, rule: .cascade),
        Relation(
            name: "labels", owners: [.ball], targets: [.pin], shape: .byWeight(descending: false), inverse: "labelled"),
        Relation(name: "labelled", owners: [.pin], targets: [.ball], shape: .arrival, inverse: "labels", rule: .deny),
        Relation(name: "anchor", owners: [.part], targets: [.pin], shape: .required),
        Relation(
            name: "tokens", owners: [.crate], targets: [.pin], shape: .ordered, inverse: "holder", deletesOrphans: true),
        Relation(name: "holder", owners: [.pin], targets: [.crate], shape: .one, inverse: "tokens"),
        Relation(name: "stickers", owners: [.crate], targets: [.pin], shape: .arrival, deletesOrphans: true),
        Relation(
            name: "badge", owners: [.ball], targets: [.pin], shape: .one, inverse: "badgeOf", deletesOrphans: true),
        Relation(name: "badgeOf", owners: [.pin], targets: [.ball], shape: .one, inverse: "badge"),
    ]
    static let byName = Dictionary(uniqueKeysWithValues: relations.map { ($0.name, $0) })

    /// By serial number, which is also the order of arrival.
    var objects: [Int: Object] = [:]

    subscript(serial: Int, name: String) -> [Int] {
        get { objects[serial]?.links[name] ?? [] }
        set { objects[serial]?.links[name] = newValue }
    }

    func serials(of kinds: [Kind]) -> [Int] { objects.filter { kinds.contains($0.value.kind) }.keys.sorted() }

    func shown(_ serial: Int, _ relation: Relation) -> [Int] {
        let members = self[serial, relation.name]
        switch relation.shape {
        case .arrival: return members.sorted()
        case .byWeight(let descending):
            return members.map { ((descending ? -1 : 1) * (objects[$0]?.weight ?? 0), $0) }.sorted(by: <).map(\.1)
        default: return members
        }
    }

    mutating func link(_ owner: Int, _ relation: Relation, _ target: Int) {
        if self[owner, relation.name].contains(target) { return }
        if relation.isToOne, let old = self[owner, relation.name].first { unlink(owner, relation, old) }
        if let inverse = relation.inverse.flatMap({ Reference.byName[$0] }) {
            if inverse.isToOne, let old = self[target, inverse.name].first { unlink(target, inverse, old) }
            self[target, inverse.name].append(owner)
        }
        if !self[owner, relation.name].contains(target) { self[owner, relation.name].append(target) }
    }

    mutating func unlink(_ owner: Int, _ relation: Relation, _ target: Int) {
        guard self[owner, relation.name].contains(target) else { return }
        if relation.deletesOrphans { objects[target]?.departures.insert(relation.name) }
        if let inverse = relation.inverse, Reference.byName[inverse]!.deletesOrphans {
            objects[owner]?.departures.insert(inverse)
        }
        self[owner, relation.name].removeAll { $0 == target }
        if let inverse = relation.inverse { self[target, inverse].removeAll { $0 == owner } }
    }

    mutating func replace(_ owner: Int, _ relation: Relation, with wanted: [Int]) {
        for old in self[owner, relation.name] where !wanted.contains(old) { unlink(owner, relation, old) }
        for target in wanted { link(owner, relation, target) }
        self[owner, relation.name].sort { wanted.firstIndex(of: $0)! < wanted.firstIndex(of: $1)! }
    }

    /// Says whether the delete is allowed.
    mutating func delete(_ roots: [Int]) -> Bool {
        var doomed = Set(roots)
        // The one-way cascade leads to pins, from which no cascade goes on. It spares those that a survivor watches.
        func cascaded() -> Set<Int> {
            let kept = objects.keys.filter { !doomed.contains($0) }.flatMap { self[$0, "watched"] }
            return Set(
                Reference.relations.filter { $0.rule == .cascade }.flatMap { relation in
                    doomed.flatMap { self[$0, relation.name] }.filter { relation.inverse != nil || !kept.contains($0) }
                })
        }
        while !cascaded().isSubset(of: doomed) { doomed.formUnion(cascaded()) }
        let survivors = objects.keys.filter { !doomed.contains($0) }
        let denying = Reference.relations.filter { $0.rule == .deny }
        guard denying.allSatisfy({ relation in doomed.allSatisfy { doomed.isSuperset(of: self[$0, relation.name]) } }),
            survivors.allSatisfy({ doomed.isDisjoint(with: self[$0, "anchor"]) })
        else { return false }
        for relation in Reference.relations where relation.deletesOrphans {
            for member in doomed.flatMap({ self[$0, relation.name] }) {
                objects[member]?.departures.insert(relation.name)
            }
        }
        for serial in doomed { objects[serial] = nil }
        for serial in survivors {
            for relation in Reference.relations where relation.name != "marked" {
                self[serial, relation.name].removeAll(where: doomed.contains)
            }
        }
        return true
    }

    /// What saving this over an earlier state leaves, or nil if the save fails.
    func saved(over stored: Reference) -> Reference? {
        var result = self
        let orphans = objects.keys.filter { serial in
            let isRehomed = Reference.relations.contains { relation in
                (relation.deletesOrphans || relation.rule == .cascade)
                    && !holders(of: serial, relation.name).isSubset(of: stored.holders(of: serial, relation.name))
            }
            return !isRehomed
                && objects[serial]!.departures.contains { name in
                    holders(of: serial, name).isEmpty
                        && (stored.objects[serial] == nil || !stored.holders(of: serial, name).isEmpty)
                }
        }
        guard result.delete(orphans), result.isValid else { return nil }
        for serial in result.objects.keys { result.objects[serial]?.departures = [] }
        return result
    }

    /// The same for two that no app could tell apart.
    var state: [Int: Object] {
        var state = objects
        for serial in objects.keys {
            for relation in Reference.relations {
                let members = shown(serial, relation)
                state[serial]?.links[relation.name] = members.isEmpty ? nil : members
            }
        }
        return state
    }

    private func holders(of member: Int, _ name: String) -> Set<Int> {
        Set(objects.keys.filter { self[$0, name].contains(member) })
    }

    private var isValid: Bool {
        let codes = objects.values.compactMap { object in object.code.map { [object.kind == .pin ? 1 : 0, $0] } }
        return Set(codes).count == codes.count
            && objects.allSatisfy { serial, object in
                self[serial, "balls"].count <= 2 && self[serial, "marked"].allSatisfy { objects[$0] != nil }
                    && (object.kind != .part || !self[serial, "whole"].isEmpty)
            }
    }
}

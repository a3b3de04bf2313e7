import SchemaIR

// A mixin's attributes are read once, so that each of their faults is reported once. An entity then takes them as its own.
extension SchemaDraft {
    func readAttributes(of mixin: MixinDraft) {
        let errors: Int = log.errorCount
        let entries: [YAMLEntry] = mixin.keys.members("attributes")
        mixin.isIncomplete = mixin.keys.hasStrayContent || log.errorCount > errors
        mixin.attributes = entries.map { readAttribute($0, .attribute, of: mixin) }
        mixin.members = mixin.attributes
    }

    func addMixins(to entity: EntityDraft) {
        guard entity.keys["uses"] != nil else { return }
        let errors: Int = log.errorCount
        for node in entity.keys.scalars("uses") {
            guard let mixin = resolveMixin(node), admit(mixin, at: node) else {
                entity.isIncomplete = true
                continue
            }
            if mixin.isIncomplete { entity.isIncomplete = true }
            if !entity.mixins.contains(where: { $0 === mixin }) { entity.mixins.append(mixin) }
        }
        if log.errorCount > errors { entity.isIncomplete = true }
        let shared: [AttributeDraft] = entity.mixins.flatMap(\.attributes)
        entity.attributes = shared + entity.attributes
        entity.members = shared + entity.members
    }

    /// Reports a mixin that an ancestor has already, and a former name that could take another property's data.
    func checkMixinUses() {
        for entity in entities where !entity.mixins.isEmpty {
            for mixin in entity.mixins {
                guard let ancestor = entity.lineage.dropFirst().first(where: { $0.mixins.contains { $0 === mixin } })
                else {
                    checkFormerNames(in: mixin, usedBy: entity)
                    continue
                }
                log.report(
                    .duplicateName, "'\(entity.name)' already has the mixin '\(mixin.name)' from '\(ancestor.name)'",
                    at: entity.position(of: "uses"), fix: "remove it from the 'uses' of '\(entity.name)'",
                    notes: [ancestor.note("uses it")])
                entity.attributes.removeAll { $0.owner == mixin.name }
                entity.members.removeAll { $0.owner == mixin.name }
            }
        }
    }

    /// Within one entity, a former name that is in use again means that its data has moved. Whoever adds a `uses` does not
    /// see the mixin's former names, and would not mean that.
    private func checkFormerNames(in mixin: MixinDraft, usedBy entity: EntityDraft) {
        for attribute in mixin.attributes where !attribute.naming.renamedFrom.isEmpty {
            for other in entity.lineage.flatMap(\.members)
            where other.owner != mixin.name && attribute.naming.renamedFrom.contains(other.name) {
                log.report(
                    .invalidRename,
                    "'\(attribute.path)' was called '\(other.name)', so in '\(entity.name)' it could take the data of '\(other.path)'",
                    at: entity.position(of: "uses"),
                    fix:
                        "record the rename with 'schemagen migration add' and then remove the 'renamedFrom', or declare "
                        + "'\(attribute.name)' in '\(entity.name)' without the mixin",
                    notes: [attribute.note(), other.note()])
            }
        }
    }

    private func resolveMixin(_ node: YAMLNode) -> MixinDraft? {
        guard let type = types[node.text] else {
            if unreadWords.contains(node.text) { return nil }
            log.report(
                .unknownMixin, "unknown mixin \(node.summary)", at: node.position,
                fix: log.suggestion(
                    for: node.text, among: mixins.map(\.name),
                    otherwise: "declare it under 'mixins', in a file of schema '\(name)'"))
            return nil
        }
        refer(to: type, in: node)
        if let mixin = type as? MixinDraft { return mixin }
        log.report(
            .unknownMixin, "the \(type.kind.rawValue) '\(type.name)' is not a mixin", at: node.position,
            fix: type.kind == .entity ? "write 'inherits: \(type.name)', or move it under 'mixins'" : "name a mixin",
            notes: [type.note()])
        return nil
    }

    /// Mixins multiply as aliases do, so they have a limit too.
    private func admit(_ mixin: MixinDraft, at node: YAMLNode) -> Bool {
        guard mixedInAttributes <= Limits.mixedInAttributes else { return false }
        mixedInAttributes += mixin.attributes.count
        if mixedInAttributes <= Limits.mixedInAttributes { return true }
        log.report(
            .limitExceeded, "mixins add more than \(Limits.mixedInAttributes) attributes to the entities",
            at: node.position, fix: "use smaller mixins, or split the schema")
        return false
    }
}

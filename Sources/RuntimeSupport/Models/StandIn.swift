@_spi(V1)
extension PersistentObject {
    /// Adds an initialiser's members to a to-many.
    public final func _append(_ slot: Int, _ members: [some PersistentObject]) {
        for member in members { self.members(at: slot).append(member) }
    }
}

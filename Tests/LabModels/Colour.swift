/// An external type, which is Codable and nothing more.
public struct Colour: Codable, Sendable {
    /// Any text.
    public var name: String

    /// Makes a colour.
    public init(_ name: String) { self.name = name }
}

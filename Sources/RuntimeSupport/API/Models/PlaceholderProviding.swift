/// An external type that names its own value for placeholders.
///
/// A placeholder stands in for a destination that is deleted or unreadable, and needs a value for each required
/// attribute. Most types need nothing: they are decoded from zeros, empty text and first cases. A type that refuses
/// those conforms to this, or else no container opens and the error says so.
///
/// ```swift
/// struct EmailAddress: Codable, PlaceholderProviding {
///     let text: String
///
///     static let placeholder = EmailAddress(text: "nobody@example.invalid")
/// }
/// ```
public protocol PlaceholderProviding: Sendable {
    /// The value that a placeholder shows.
    static var placeholder: Self { get }
}

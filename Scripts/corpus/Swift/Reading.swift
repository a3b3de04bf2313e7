import Foundation
import RuntimeSupport

/// Reads every property of an entity's objects through the generated class.
struct Listing {
    /// The entity's objects, without those of its descendants.
    let objects: (ModelContext) throws -> [PersistentObject]
    /// The properties of those among some objects that are the entity's.
    let list: ([PersistentObject]) -> [PersistentID?: [String]]

    init<Model: PersistentObject>(_: Model.Type, properties: @escaping (Model) -> [String]) {
        objects = { try $0.fetch(Model.all).filter { type(of: $0) == Model.self } }
        list = { objects in
            let own: [Model] = objects.filter { type(of: $0) == Model.self }.compactMap { $0 as? Model }
            return Dictionary(uniqueKeysWithValues: own.map { ($0.persistentID, properties($0)) })
        }
    }
}

/// Reads every property of every object, has the runtime check the store, and counts the objects.
@MainActor func readAll(in context: ModelContext) throws -> Int {
    let count: Int = try listings.reduce(0) { try $0 + $1.list($1.objects(context)).count }
    // A load that failed is thrown here.
    try context.save()
    if let problem = try openContainer().checkIntegrity().first { throw problem }
    return count
}

func show(_ value: some Any) -> String { String(reflecting: value) }
func show(_ value: Data?) -> String { value?.base64EncodedString() ?? "nil" }
func ids(_ model: PersistentObject?) -> String { String(reflecting: model?.persistentID) }
func ids(_ models: some Sequence<some PersistentObject>) -> String { models.map { ids($0) }.joined() }

private func openContainer() throws -> ModelContainer {
    try ModelContainer(for: ImportedSchema.self, at: URL(filePath: CommandLine.arguments[1]))
}

func openStore() throws -> ModelContext { ModelContext(try openContainer()) }

struct Mismatch: Error {
    let found: String
}

/// A type that can give a different value for each number.
protocol Numbered {
    static func numbered(_ number: Int) -> Self
}

@MainActor private var counter: Int = 0

@MainActor func fresh<Value: Numbered>() -> Value {
    counter += 1
    return .numbered(counter)
}

@MainActor func fresh(length: ClosedRange<Int>) -> String {
    String((String(repeating: "0", count: length.lowerBound) + String(fresh() as Int)).suffix(length.upperBound))
}

extension FixedWidthInteger { static func numbered(_ number: Int) -> Self { Self(truncatingIfNeeded: number) } }
extension BinaryFloatingPoint { static func numbered(_ number: Int) -> Self { Self(number) / 7 } }
extension Int: Numbered {}
extension Int16: Numbered {}
extension Int32: Numbered {}
extension Int64: Numbered {}
extension Double: Numbered {}
extension Float: Numbered {}
extension Bool: Numbered { static func numbered(_ number: Int) -> Bool { number.isMultiple(of: 2) } }
extension String: Numbered { static func numbered(_ number: Int) -> String { "téxt '\(number)'" } }
extension Decimal: Numbered { static func numbered(_ number: Int) -> Decimal { Decimal(number) / 100 } }
extension Data: Numbered { static func numbered(_ number: Int) -> Data { Data("\0\(number)".utf8) } }
extension UUID: Numbered { static func numbered(_ number: Int) -> UUID { UUID() } }
extension URL: Numbered { static func numbered(_ number: Int) -> URL { URL(filePath: "/\(number)").absoluteURL } }

extension Date: Numbered {
    static func numbered(_ number: Int) -> Date { Date(timeIntervalSinceReferenceDate: Double(number)) }
}

extension Array: Numbered where Element: Numbered {
    static func numbered(_ number: Int) -> [Element] { [.numbered(number), .numbered(-number)] }
}

extension Optional: Numbered where Wrapped: Numbered {
    static func numbered(_ number: Int) -> Wrapped? { Wrapped.numbered(number) }
}

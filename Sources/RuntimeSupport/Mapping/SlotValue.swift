import SchemaStore

/// What one property of one object holds, in the form in which its getter needs it.
package enum SlotValue {
    case null
    /// Also a Bool, and the key in a to-one.
    case integer(Int64)
    /// Also a Date.
    case real(Double)
    /// Also the name of an enum's case.
    case text(String)
    /// ASCII that lies in the row's own page. It never leaves its slot: `Node` hands it out as `text`.
    case ascii(UnsafePointer<UInt8>, count: Int32, wasRead: Bool)
    case uuid(UUID)
    case data(Data)
    /// A Decimal, a URL, a type that is stored as JSON, or a transient value.
    case boxed(AnyBox)
    case list(MemberList)

    var isNull: Bool {
        if case .null = self { true } else { false }
    }

    var integer: Int64? {
        if case .integer(let value) = self { value } else { nil }
    }

    var box: AnyBox? {
        if case .boxed(let box) = self { box } else { nil }
    }

    /// The column's value. It is null for a box that has not been encoded.
    var stored: SQLValue {
        switch self {
        case .null, .list: .null
        case .integer(let integer): .integer(integer)
        case .real(let real): .real(real)
        case .text(let text): .text(text)
        case .ascii(let start, let count, _): .text(String(ascii: start, count: count))
        case .uuid(let uuid): .text(uuid.storedText)
        case .data(let data): .blob(Array(data))
        case .boxed(let box): box.stored ?? .null
        }
    }

    /// Roughly how many bytes the value keeps outside its page.
    var weight: Int {
        switch self {
        case .text(let text): text.utf8.count
        case .data(let data): data.count
        case .boxed(let box): 2 * (box.stored?.text?.utf8.count ?? 0)
        default: 0
        }
    }

    /// Whether the two are known to be stored alike. Of a box, that is not known until it has been encoded.
    @inline(never)
    func isStored(like other: SlotValue) -> Bool {
        switch (self, other) {
        case (.null, .null): true
        case (.integer(let left), .integer(let right)): left == right
        case (.uuid(let left), .uuid(let right)): left == right
        case (.data(let left), .data(let right)): left == right
        case (.null, _), (_, .null): false
        default: stored != .null && stored == other.stored
        }
    }
}

extension String {
    @inline(__always)
    init(ascii start: UnsafePointer<UInt8>, count: Int32) {
        self.init(decoding: UnsafeBufferPointer(start: start, count: Int(count)), as: UTF8.self)
    }
}

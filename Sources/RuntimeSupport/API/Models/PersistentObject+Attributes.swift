// What generated attributes call, by slot. Every value was checked when its row was read. Only a placeholder has
// empty slots, and they read as zero.
@_spi(V1)
extension PersistentObject {
    /// An optional String.
    public final subscript(_stringOrNil slot: Int) -> String? {
        get {
            _ = read(slot)
            return node.text(at: slot)
        }
        set { write(newValue.map(SlotValue.text) ?? .null, at: slot) }
    }

    /// A String.
    public final subscript(_string slot: Int) -> String {
        get { self[_stringOrNil: slot] ?? "" }
        set { write(.text(newValue), at: slot) }
    }

    /// A column of integers.
    @usableFromInline
    final subscript(integer slot: Int) -> Int64? {
        get { if case .integer(let integer) = read(slot).pointee { integer } else { nil } }
        set { write(newValue.map(SlotValue.integer) ?? .null, at: slot) }
    }

    /// An optional Int. Unlike the generic form, it costs a debug build little to compile and to run.
    @inlinable
    public final subscript(_intOrNil slot: Int) -> Int? {
        get { self[integer: slot].map { Int(truncatingIfNeeded: $0) } }
        set { self[integer: slot] = newValue.map { Int64($0) } }
    }

    /// An Int.
    @inlinable
    public final subscript(_int slot: Int) -> Int {
        get { self[_intOrNil: slot] ?? 0 }
        set { self[_intOrNil: slot] = newValue }
    }

    /// An optional integer of any width.
    @inlinable
    public final subscript<Value: FixedWidthInteger>(_integerOrNil slot: Int) -> Value? {
        get { self[integer: slot].map { Value(truncatingIfNeeded: $0) } }
        set { self[integer: slot] = newValue.map { Int64(truncatingIfNeeded: $0) } }
    }

    /// An integer of any width.
    @inlinable
    public final subscript<Value: FixedWidthInteger>(_integer slot: Int) -> Value {
        get { self[_integerOrNil: slot] ?? 0 }
        set { self[_integerOrNil: slot] = newValue }
    }

    /// An optional Double.
    public final subscript(_doubleOrNil slot: Int) -> Double? {
        get { if case .real(let real) = read(slot).pointee { real } else { nil } }
        set { write(newValue.map(SlotValue.real) ?? .null, at: slot) }
    }

    /// A Double.
    @inlinable
    public final subscript(_double slot: Int) -> Double {
        get { self[_doubleOrNil: slot] ?? 0 }
        set { self[_doubleOrNil: slot] = newValue }
    }

    /// An optional real of any width.
    @inlinable
    public final subscript<Value: BinaryFloatingPoint>(_realOrNil slot: Int) -> Value? {
        get { self[_doubleOrNil: slot].map { Value($0) } }
        set { self[_doubleOrNil: slot] = newValue.map { Double($0) } }
    }

    /// A real of any width.
    @inlinable
    public final subscript<Value: BinaryFloatingPoint>(_real slot: Int) -> Value {
        get { self[_realOrNil: slot] ?? 0 }
        set { self[_realOrNil: slot] = newValue }
    }

    /// An optional Bool.
    public final subscript(_boolOrNil slot: Int) -> Bool? {
        get { self[integer: slot].map { $0 != 0 } }
        set { self[integer: slot] = newValue.map { $0 ? 1 : 0 } }
    }

    /// A Bool.
    public final subscript(_bool slot: Int) -> Bool {
        get { self[_boolOrNil: slot] ?? false }
        set { self[_boolOrNil: slot] = newValue }
    }

    /// An optional Date.
    public final subscript(_dateOrNil slot: Int) -> Date? {
        get { self[_doubleOrNil: slot].map(Date.init(timeIntervalSinceReferenceDate:)) }
        set { self[_doubleOrNil: slot] = newValue?.timeIntervalSinceReferenceDate }
    }

    /// A Date.
    public final subscript(_date slot: Int) -> Date {
        get { Date(timeIntervalSinceReferenceDate: self[_doubleOrNil: slot] ?? 0) }
        set { self[_dateOrNil: slot] = newValue }
    }

    /// An optional UUID.
    public final subscript(_uuidOrNil slot: Int) -> UUID? {
        get { if case .uuid(let uuid) = read(slot).pointee { uuid } else { nil } }
        set { write(newValue.map(SlotValue.uuid) ?? .null, at: slot) }
    }

    /// A UUID.
    public final subscript(_uuid slot: Int) -> UUID {
        get {
            if case .uuid(let uuid) = read(slot).pointee { return uuid }
            return UUID(uuid: (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0))
        }
        set { write(.uuid(newValue), at: slot) }
    }

    /// Optional Data.
    public final subscript(_dataOrNil slot: Int) -> Data? {
        get { if case .data(let data) = read(slot).pointee { data } else { nil } }
        set { write(newValue.map(SlotValue.data) ?? .null, at: slot) }
    }

    /// Data.
    public final subscript(_data slot: Int) -> Data {
        get { self[_dataOrNil: slot] ?? Data() }
        set { write(.data(newValue), at: slot) }
    }

    /// An optional enum.
    @inlinable
    public final subscript<Value: RawRepresentable<String> & CaseIterable>(_caseOrNil slot: Int) -> Value? {
        get { self[_stringOrNil: slot].flatMap { Value(rawValue: $0) } }
        set { self[_stringOrNil: slot] = newValue?.rawValue }
    }

    /// An enum, which always has a case.
    @inlinable
    public final subscript<Value: RawRepresentable<String> & CaseIterable>(_case slot: Int) -> Value {
        get { self[_caseOrNil: slot] ?? Value.allCases[Value.allCases.startIndex] }
        set { self[_caseOrNil: slot] = newValue }
    }

    /// An optional of a type that is kept decoded.
    public final subscript<Value>(_boxOrNil slot: Int) -> Value? {
        get { box(at: slot, of: Value.self)?.value }
        set { write(newValue.map { .boxed(Box<Value>($0)) } ?? .null, at: slot) }
    }

    /// A type that is kept decoded.
    public final subscript<Value>(_box slot: Int) -> Value {
        get {
            // A placeholder has a box too: no container opens unless its blank values can be made.
            guard let box = box(at: slot, of: Value.self) else {
                preconditionFailure("The generated code was edited or is damaged. Generate it again.")
            }
            return box.value
        }
        set { write(.boxed(Box<Value>(newValue)), at: slot) }
    }

    /// An attribute that is never stored. A fetched object takes the default at its first read.
    public final func _transient<Value>(_ slot: Int, _ defaultValue: @autoclosure () -> Value) -> Value {
        if let box = box(at: slot, of: Value.self) { return box.value }
        let value: Value = defaultValue()
        node.values[slot] = .boxed(Box<Value>(value))
        if !node.entity.attribute(at: slot).hasSteadyDefault { node.marks.hasTransientValue = true }
        return value
    }

    /// Sets an attribute that is never stored. The context then keeps the object's data for as long as it lasts.
    public final func _setTransient<Value>(_ slot: Int, _ value: Value) {
        node.willSet(slot)
        node.values[slot] = .boxed(Box<Value>(value))
        node.didSet(slot)
        node.marks.hasTransientValue = true
    }

    /// Gives a new object such an attribute. The default needs no keeping, so an import does not fill the memory.
    public final func _initTransient<Value>(_ slot: Int, _ value: Value, _ defaultValue: Value) {
        node.values[slot] = .boxed(Box<Value>(value))
        if !areSame(value, defaultValue) { node.marks.hasTransientValue = true }
    }
}

/// It is false where it cannot tell.
private func areSame(_ left: Any, _ right: Any) -> Bool {
    if case Optional<Any>.none = left, case Optional<Any>.none = right { return true }
    return (left as? AnyHashable).map { $0 == right as? AnyHashable } ?? false
}

extension PersistentObject {
    @inline(__always)
    fileprivate final func read(_ slot: Int) -> UnsafeMutablePointer<SlotValue> {
        node.access(slot, through: graph?.notifier)
        return node.values + slot
    }

    fileprivate final func box<Value>(at slot: Int, of _: Value.Type) -> Box<Value>? {
        read(slot).pointee.box.map { unsafeDowncast($0, to: Box<Value>.self) }
    }

    // An object with no graph has nothing to keep in step, and most such writes are its initialiser's.
    @inline(never)
    fileprivate final func write(_ value: consuming SlotValue, at slot: Int) {
        if graph != nil { return apply(.setValue(value, slot: slot)) }
        node.willSet(slot)
        node.write(value, at: slot)
        node.didSet(slot)
    }
}

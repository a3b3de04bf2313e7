/// An immutable value on the heap, which makes a struct with many fields one pointer.
///
/// Wherever a struct is copied or destroyed, the compiler writes code for each of its strings and arrays. For the
/// declarations of a schema that came to a tenth of what an app links. Copies of a box also compare equal at once, and
/// along a history most declarations are copies.
package final class Box<Value: Sendable>: Sendable {
    package let value: Value

    package init(_ value: Value) { self.value = value }

    @inline(never)
    package func with(_ edit: (inout Value) -> Void) -> Box {
        var copy: Value = value
        edit(&copy)
        return Box(copy)
    }
}

extension Box: Equatable where Value: Equatable {
    @inline(never)
    package static func == (left: Box, right: Box) -> Bool { left === right || left.value == right.value }
}

import RuntimeSupport

// Library has a module of its own, because Blog has entities with the same names.
extension Author {
    var bookCount: Int { books.count }
}

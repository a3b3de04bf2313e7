// One import gives a server the containers, contexts and queries too.
@_exported import RuntimeSupport

// Models have dates, UUIDs and URLs and are observable, so an app that imports this module can use all of those.
@_exported import Observation

#if canImport(FoundationEssentials)
@_exported import FoundationEssentials
#else
@_exported import Foundation
#endif

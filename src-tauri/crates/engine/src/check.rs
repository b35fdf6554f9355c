//! Checks one repository's instruction files against its code, with no model and no state.

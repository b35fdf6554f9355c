//! Decodes text files as people save them.

/// The text of a file, with no byte-order mark.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

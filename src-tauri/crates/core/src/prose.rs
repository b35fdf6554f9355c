//! A note's text, set for reading. It is data for a page to build from, and never markup.

use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(untagged)]
pub enum Prose {
    /// `from` and `to` are where it stands in the note, in UTF-16 units, as a page counts.
    Text {
        text: String,
        from: usize,
        to: usize,
    },
    Element {
        element: Element,
        children: Vec<Prose>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Element {
    Paragraph,
    Heading,
    Quote,
    CodeBlock,
    Bullets,
    Steps,
    Item,
    /// An item's number, as it is written.
    Number,
    Table,
    Row,
    Cell,
    Rule,
    Code,
    Emphasis,
    Strong,
    Link,
    /// Where a link or an image points.
    Address,
}

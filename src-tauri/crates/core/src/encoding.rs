//! Decodes text files as people save them, and edits them without touching any other byte.

use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::{Deserialize, Serialize};

/// The detector takes its expectation from a web domain. With none, it reads a short line such as
/// `Fire at 950°C ± 5.` as Central European.
const WESTERN_DOMAIN: &[u8] = b"fr";

/// The text of a file, with no byte-order mark and with `\n` line ends.
pub fn decode(bytes: &[u8]) -> String {
    read(bytes).text
}

pub struct Decoded {
    pub text: String,
    /// The encoding that it was read as, if it is not cleanly an [`Encoding`]. It cannot then be edited.
    pub guess: Option<&'static str>,
}

pub fn read(bytes: &[u8]) -> Decoded {
    let nearest = Encoding::of(bytes);
    let mut encoding = nearest.codec();
    if nearest == Encoding::Windows1252 {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        encoding = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Deny);
    }
    let (text, is_malformed) = encoding.decode_with_bom_removal(bytes);
    // Any bytes are valid Windows-1252, even those of UTF-8 with one character pasted from elsewhere.
    let is_mixed = || encoding == WINDOWS_1252 && bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
    let is_clean = encoding == nearest.codec() && !is_malformed && !is_mixed();
    Decoded { text: with_plain_line_ends(&text), guess: (!is_clean).then(|| encoding.name()) }
}

/// The encodings that can be edited. Stored plans hold these names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    #[default]
    #[serde(rename = "utf-8")]
    Utf8,
    #[serde(rename = "utf-16le")]
    Utf16Le,
    #[serde(rename = "utf-16be")]
    Utf16Be,
    #[serde(rename = "windows-1252")]
    Windows1252,
}

/// Replaces a range of the decoded text.
#[derive(Clone, Debug)]
pub struct Splice {
    pub range: Range<usize>,
    pub with: String,
}

impl Splice {
    pub fn new(range: Range<usize>, with: impl Into<String>) -> Self {
        Self { range, with: with.into() }
    }

    pub fn cut(range: Range<usize>) -> Self {
        Self::new(range, "")
    }
}

impl Encoding {
    /// The one that the bytes can be in. [`read`] tells whether they are.
    pub fn of(bytes: &[u8]) -> Self {
        match encoding_rs::Encoding::for_bom(bytes) {
            Some((marked, _)) if marked == UTF_16LE => Self::Utf16Le,
            Some((marked, _)) if marked == UTF_16BE => Self::Utf16Be,
            None if str::from_utf8(bytes).is_err() => Self::Windows1252,
            _ => Self::Utf8,
        }
    }

    pub fn decode(self, bytes: &[u8]) -> String {
        with_plain_line_ends(&self.codec().decode_with_bom_removal(bytes).0)
    }

    /// Applies `splices`, which are in order and do not overlap, to the file that decodes to their text.
    ///
    /// New text takes the file's usual line end. A character that Windows-1252 lacks is written as a
    /// numeric reference, which Markdown renders as that character.
    pub fn splice(self, bytes: &[u8], splices: &[Splice]) -> Vec<u8> {
        let (mark, line_end) = (self.mark(bytes), self.line_end(bytes));
        let mut lines = self.lines(bytes).into_iter().skip(usize::from(mark > 0)).peekable();
        let (mut in_text, mut in_bytes) = (0, mark);
        let mut advance = |offset: usize| {
            while let Some(line) = lines.peek() {
                let text = with_plain_line_ends(&self.codec().decode_without_bom_handling(line).0);
                if offset < in_text + text.len() {
                    return in_bytes + self.encode(&text[..offset - in_text]).len().min(line.len());
                }
                (in_text, in_bytes) = (in_text + text.len(), in_bytes + line.len());
                lines.next();
            }
            in_bytes
        };
        let (mut result, mut copied) = (Vec::with_capacity(bytes.len()), 0);
        for splice in splices {
            result.extend(&bytes[copied..advance(splice.range.start)]);
            result.extend(self.encode(&splice.with.replace('\n', line_end)));
            copied = advance(splice.range.end);
        }
        result.extend(&bytes[copied..]);
        result
    }

    /// The file cut after its byte-order mark and after each line end.
    pub fn lines(self, bytes: &[u8]) -> Vec<&[u8]> {
        let (cr, lf) = (self.encode("\r"), self.encode("\n"));
        let mut start = self.mark(bytes);
        let (mut lines, mut end) = (vec![&bytes[..start]], start);
        for unit in bytes[start..].chunks(lf.len()) {
            end += unit.len();
            if unit == lf || (unit == cr && !bytes[end..].starts_with(&lf)) {
                lines.push(&bytes[std::mem::replace(&mut start, end)..end]);
            }
        }
        lines.push(&bytes[start..]);
        lines.retain(|line| !line.is_empty());
        lines
    }

    /// The line end that most of the file's lines have.
    pub fn line_end(self, bytes: &[u8]) -> &'static str {
        let ends = ["\r", "\r\n", "\n"].map(|end| (end, self.encode(end)));
        let mut counts = [0; 3];
        for line in self.lines(bytes) {
            if let Some(kind) = ends.iter().position(|(_, end)| line.ends_with(end)) {
                counts[kind] += 1;
            }
        }
        ends.iter().zip(counts).max_by_key(|&(_, count)| count).map_or("\n", |((end, _), _)| end)
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            // encoding_rs only reads UTF-16.
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Utf8 | Self::Windows1252 => self.codec().encode(text).0.into_owned(),
        }
    }

    fn codec(self) -> &'static encoding_rs::Encoding {
        match self {
            Self::Utf8 => UTF_8,
            Self::Utf16Le => UTF_16LE,
            Self::Utf16Be => UTF_16BE,
            Self::Windows1252 => WINDOWS_1252,
        }
    }

    /// The length of the byte-order mark that `bytes` start with.
    fn mark(self, bytes: &[u8]) -> usize {
        let mark = encoding_rs::Encoding::for_bom(bytes).filter(|(marked, _)| *marked == self.codec());
        mark.map_or(0, |(_, length)| length)
    }
}

fn with_plain_line_ends(text: &str) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(bytes: &[u8]) -> (String, Option<&'static str>) {
        let Decoded { text, guess } = read(bytes);
        (text, guess)
    }

    #[test]
    fn every_way_of_saving_reads_alike() {
        let clean = "Crème brûlée — “sweet”\nSecond line\n";
        let marked = [Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be].map(|it| (it, "\u{feff}"));
        for (encoding, mark) in [(Encoding::Utf8, ""), (Encoding::Windows1252, "")].into_iter().chain(marked)
        {
            for line_end in ["\n", "\r\n", "\r"] {
                let bytes = encoding.encode(&format!("{mark}{}", clean.replace('\n', line_end)));
                assert_eq!(outcome(&bytes), (clean.to_owned(), None), "{encoding:?}");
            }
        }
    }

    #[test]
    fn short_western_lines_are_windows_1252() {
        for line in ["naïve", "Costs £5 – or €6.", "El niño está aquí.", "Fire at 950°C ± 5.", "Don’t"]
        {
            assert_eq!(outcome(&Encoding::Windows1252.encode(line)), (line.to_owned(), None));
        }
    }

    #[test]
    fn anything_else_is_named_as_a_guess() {
        let japanese = "テストを実行してからコミットする。";
        assert_eq!(outcome(&encoding_rs::SHIFT_JIS.encode(japanese).0), (japanese.into(), Some("Shift_JIS")));
        assert_eq!(outcome(b"\xef\xbb\xbfcaf\xe9"), ("caf\u{fffd}".into(), Some("UTF-8")));
        assert_eq!(read(b"\xff\xfea\0\0\xd8").guess, Some("UTF-16LE"));
        assert!(read(b"na\xc3\xafve caf\xe9").guess.is_some());
    }

    #[test]
    fn a_splice_keeps_odd_line_ends() {
        let bytes = "\u{feff}café\r\nné old\nend\r\n";
        for encoding in [Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be] {
            let bytes = encoding.encode(bytes);
            let at = decode(&bytes).find("old").unwrap();
            let spliced = encoding.splice(&bytes, &[Splice::new(at..at + 3, "new\nline")]);
            assert_eq!(spliced, encoding.encode("\u{feff}café\r\nné new\r\nline\nend\r\n"));
        }
    }

    #[test]
    fn windows_1252_stays_windows_1252() {
        let spliced = Encoding::of(b"\xe9 x").splice(b"\xe9 x", &[Splice::new(3..4, "ü→")]);
        assert_eq!(spliced, b"\xe9 \xfc&#8594;");
    }
}

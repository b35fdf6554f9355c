//! Decodes text files as people save them, and edits them without touching any other byte.

use std::ops::Range;

use encoding_rs::WINDOWS_1252;
use serde::{Deserialize, Serialize};

/// The text of a file, with no byte-order mark and with `\n` line ends.
pub fn decode(bytes: &[u8]) -> String {
    Encoding::of(bytes).decode(bytes)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    /// A stray byte, as pasted from a Windows-1252 file, is read as that encoding's character.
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
}

impl Encoding {
    pub fn of(bytes: &[u8]) -> Self {
        let marked = [Self::Utf8, Self::Utf16Le, Self::Utf16Be].into_iter().find(|e| e.mark(bytes) > 0);
        if let Some(encoding) = marked {
            return encoding;
        }
        // Unmarked UTF-16 shows as a zero in one half of each ASCII character.
        let zeros = |half: usize| bytes.iter().take(1024).skip(half).step_by(2).filter(|&&b| b == 0).count();
        let (even, odd, enough) = (zeros(0), zeros(1), bytes.len().min(1024) / 8);
        if odd > enough.max(even * 4) {
            return Self::Utf16Le;
        } else if even > enough.max(odd * 4) {
            return Self::Utf16Be;
        } else if str::from_utf8(bytes).is_ok() {
            return Self::Utf8;
        }
        // A few pairs of Windows-1252 letters, such as `ß“`, happen to be valid UTF-8.
        let (valid, stray) = bytes.utf8_chunks().fold((0, 0), |(valid, stray), chunk| {
            (valid + chunk.valid().chars().filter(|c| !c.is_ascii()).count(), stray + chunk.invalid().len())
        });
        if valid * 4 >= stray { Self::Utf8 } else { Self::Windows1252 }
    }

    pub fn decode(self, bytes: &[u8]) -> String {
        let bytes = &bytes[self.mark(bytes)..];
        match str::from_utf8(bytes) {
            Ok(text) if self == Self::Utf8 && !text.contains('\r') => text.to_owned(),
            _ => self.characters(bytes).map(|(c, _)| c).collect(),
        }
    }

    /// Applies `splices`, which are in order and do not overlap, to the file that decodes to their text.
    ///
    /// New text takes the file's usual line end. A character that Windows-1252 lacks is written as a
    /// numeric reference, which Markdown renders as that character.
    pub fn splice(self, bytes: &[u8], splices: &[Splice]) -> Vec<u8> {
        let (mark, line_end) = (self.mark(bytes), self.line_end(bytes));
        let mut characters = self.characters(&bytes[mark..]);
        let (mut in_text, mut in_bytes) = (0, mark);
        let mut advance = |offset: usize| {
            while in_text < offset
                && let Some((c, width)) = characters.next()
            {
                (in_text, in_bytes) = (in_text + c.len_utf8(), in_bytes + width);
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
        let mut start = self.mark(bytes);
        let (mut lines, mut end) = (vec![&bytes[..start]], start);
        for (c, width) in self.characters(&bytes[start..]) {
            end += width;
            if c == '\n' {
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
            Self::Utf8 => text.into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Windows1252 => WINDOWS_1252.encode(text).0.into_owned(),
        }
    }

    /// The length of the byte-order mark that `bytes` start with.
    fn mark(self, bytes: &[u8]) -> usize {
        let mark: &[u8] = match self {
            Self::Utf8 => b"\xef\xbb\xbf",
            Self::Utf16Le => b"\xff\xfe",
            Self::Utf16Be => b"\xfe\xff",
            Self::Windows1252 => b"",
        };
        if bytes.starts_with(mark) { mark.len() } else { 0 }
    }

    /// Each character with its width in the file. Any line end is one `\n`.
    fn characters(self, mut bytes: &[u8]) -> impl Iterator<Item = (char, usize)> {
        std::iter::from_fn(move || {
            let (mut c, mut width) = self.first_character(bytes)?;
            if c == '\r' {
                c = '\n';
                if let Some(('\n', more)) = self.first_character(&bytes[width..]) {
                    width += more;
                }
            }
            bytes = &bytes[width..];
            Some((c, width))
        })
    }

    fn first_character(self, bytes: &[u8]) -> Option<(char, usize)> {
        let head = &bytes[..bytes.len().min(4)];
        let single = || WINDOWS_1252.decode_without_bom_handling(&head[..1]).0.chars().next().map(|c| (c, 1));
        let pairs = |unit: fn([u8; 2]) -> u16| {
            let units = head.as_chunks().0.iter().copied().map(unit);
            match char::decode_utf16(units).next() {
                Some(Ok(c)) => (c, c.len_utf16() * 2),
                _ => (char::REPLACEMENT_CHARACTER, head.len().min(2)),
            }
        };
        match (self, *head.first()?) {
            (Self::Utf16Le, _) => Some(pairs(u16::from_le_bytes)),
            (Self::Utf16Be, _) => Some(pairs(u16::from_be_bytes)),
            (_, byte) if byte.is_ascii() => Some((byte.into(), 1)),
            (Self::Windows1252, _) => single(),
            (Self::Utf8, _) => {
                head.utf8_chunks().next()?.valid().chars().next().map(|c| (c, c.len_utf8())).or_else(single)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_reads_alike() {
        let clean = "Crème brûlée — “sweet”\nSecond line\n";
        for encoding in [Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be, Encoding::Windows1252] {
            for line_end in ["\n", "\r\n", "\r"] {
                let text = clean.replace('\n', line_end);
                assert_eq!(decode(&encoding.encode(&text)), clean, "{encoding:?}");
                if encoding != Encoding::Windows1252 {
                    assert_eq!(decode(&encoding.encode(&format!("\u{feff}{text}"))), clean, "{encoding:?}");
                }
            }
        }
    }

    #[test]
    fn a_stray_byte_does_not_spoil_utf8() {
        assert_eq!(decode(b"na\xc3\xafve caf\xe9"), "naïve café");
    }

    #[test]
    fn a_splice_keeps_odd_line_ends_and_stray_bytes() {
        let bytes = b"\xef\xbb\xbfcaf\xe9\r\nold\nend\r\n";
        let at = decode(bytes).find("old").unwrap();
        let spliced = Encoding::of(bytes).splice(bytes, &[Splice::new(at..at + 3, "new\nline")]);
        assert_eq!(spliced, b"\xef\xbb\xbfcaf\xe9\r\nnew\r\nline\nend\r\n");
    }

    #[test]
    fn windows_1252_stays_windows_1252() {
        let spliced = Encoding::of(b"\xe9 x").splice(b"\xe9 x", &[Splice::new(3..4, "ü→")]);
        assert_eq!(spliced, b"\xe9 \xfc&#8594;");
    }
}

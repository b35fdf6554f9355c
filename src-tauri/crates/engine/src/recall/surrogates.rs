//! Agents written in JavaScript cut text in the middle of an emoji, and send the half in their JSON.

/// Turns each half of a character in `json` into U+FFFD, as the parser would refuse the whole message.
pub fn replace_lone_surrogates(json: &mut [u8]) {
    const ESCAPE: usize = br"\ud83d".len();
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + ESCAPE)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(found) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        at += match unit(json, at) {
            Some(0xd800..=0xdbff) if matches!(unit(json, at + ESCAPE), Some(0xdc00..=0xdfff)) => 2 * ESCAPE,
            Some(0xd800..=0xdfff) => {
                json[at..at + ESCAPE].copy_from_slice(br"\ufffd");
                ESCAPE
            }
            _ => 2,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_halves_are_replaced() {
        let mut json = br#""\ud83d \ud83d\uDE00 \ude00\ud83d \\ud83d""#.to_vec();
        replace_lone_surrogates(&mut json);
        assert_eq!(serde_json::from_slice::<String>(&json).unwrap(), "\u{fffd} 😀 \u{fffd}\u{fffd} \\ud83d");
    }
}

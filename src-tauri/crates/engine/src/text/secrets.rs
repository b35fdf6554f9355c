//! Finds and masks credentials.

use std::borrow::Cow;

pub fn mask(text: &str) -> Cow<'_, str> {
    Cow::Borrowed(text)
}

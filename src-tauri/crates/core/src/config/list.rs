//! Changes the items of a TOML list, and keeps the comments and layout between them.

use toml_edit::{Array, RawString, Value};

/// Items that stay keep their place and their spelling, and new ones go last. No comment is lost.
pub fn update(list: &mut Array, wanted: &Array) {
    let is_same = |a: &Value, b: &Value| a.as_str() == b.as_str();
    let indent = list.iter().find_map(|item| Some(text(item.decor().prefix()).rsplit_once('\n')?.1));
    let indent = indent.unwrap_or("    ").to_owned();
    // What has been met since the last item that stays. A comment after a comma is in the next item's prefix.
    let (mut gap, mut items) = (String::new(), Vec::new());
    for item in list.iter() {
        join(&mut gap, text(item.decor().prefix()));
        if wanted.iter().any(|other| is_same(item, other)) {
            items.push((std::mem::take(&mut gap), item.clone()));
        }
        join(&mut gap, text(item.decor().suffix()));
    }
    join(&mut gap, text(Some(list.trailing())));
    for item in wanted.iter().filter(|item| !list.iter().any(|other| is_same(item, other))) {
        let before = match gap.rsplit_once('\n').map(|(above, last)| (above.to_owned(), format!("\n{last}")))
        {
            Some((above, last)) => {
                gap = last;
                format!("{above}\n{indent}")
            }
            None => " ".to_owned(),
        };
        items.push((before, item.clone()));
    }
    list.clear();
    for (before, item) in items {
        let before = if list.is_empty() && !before.contains('\n') { "" } else { &before };
        list.push_formatted(item.decorated(before, ""));
    }
    list.set_trailing_comma(gap.contains('\n'));
    list.set_trailing(if gap.contains('\n') { &gap } else { "" });
}

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

/// Adds the space on one side of an item or comma to that on its other, leaving no empty line where it was.
fn join(gap: &mut String, more: &str) {
    let Some((first, rest)) = more.split_once('\n') else {
        if !gap.contains('\n') && !more.is_empty() {
            more.clone_into(gap);
        }
        return;
    };
    match (gap.rfind('\n'), first.trim()) {
        (None, _) => more.clone_into(gap),
        (Some(at), "") => gap.replace_range(at + 1.., rest),
        (Some(_), comment) => gap.extend([comment, "\n", rest]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(before: &str, wanted: &[&str], after: &str) {
        let mut list = before.parse::<Value>().unwrap().as_array().unwrap().clone();
        update(&mut list, &wanted.iter().copied().collect());
        assert_eq!(list.to_string(), after);
    }

    #[test]
    fn a_list_on_one_line_stays_on_one() {
        check("[]", &["a", "b"], r#"["a", "b"]"#);
        check("['a', 'b']", &["b", "c"], r#"['b', "c"]"#);
        check("['a']", &[], "[]");
    }

    #[test]
    fn comments_stay_on_their_lines() {
        let list = "[ # all\n  # first\n  'a', # noisy\n  'b' # slow\n  # 'x',\n]";
        check(
            list,
            &["b", "a", "c"],
            "[ # all\n  # first\n  'a', # noisy\n  'b', # slow\n  # 'x',\n  \"c\",\n]",
        );
        check(list, &["b"], "[ # all\n  # first\n  # noisy\n  'b', # slow\n  # 'x',\n]");
        check(list, &[], "[ # all\n  # first\n  # noisy\n  # slow\n  # 'x',\n]");
        check("[\n  # none yet\n]", &["a"], "[\n  # none yet\n    \"a\",\n]");
    }

    #[test]
    fn an_item_that_goes_leaves_no_empty_line() {
        check("[\n  'a',\n  'b',\n]", &["b"], "[\n  'b',\n]");
        check("[\n  'a',\n  'b',\n]", &["a"], "[\n  'a',\n]");
    }
}

//! Takes sentences and blocks out, with whatever they leave empty: a list, its lead-in, a table, a heading.

use std::ops::Range;
use std::sync::LazyLock;

use helix_bg_core::encoding::Splice;
use helix_bg_text::lexicon::among;
use helix_bg_text::words::{NUMBERS, words};
use regex::Regex;

use super::outline::{self, Kind, Outline};
use super::{holds, listing, overlap, prose};

/// An item that is this short and has a list below it only names that list.
const MOST_LABEL_WORDS: usize = 4;

/// Takes out every statement that `range` touches.
pub fn statements(outline: &Outline, range: Range<usize>) -> Option<Vec<Splice>> {
    let text = outline.text;
    let is_content = |c: char| c.is_alphanumeric();
    let (first, last) = (text[range.clone()].find(is_content)?, text[range.clone()].rfind(is_content)?);
    let (mut from, to) = (outline.leaf_at(range.start + first)?, range.start + last);
    if outline[from].kind == Kind::Paragraph && outline[from].range.contains(&to) {
        return sentences(outline, from, range);
    }
    if outline[from].kind == Kind::Code && outline[from].range.contains(&to) {
        return listing::without_lines(outline, from, outline::lines(text, range.start + first..to));
    }
    while from > 0 && (outline[from].kind == Kind::Cell || !outline[outline[from].parent].range.contains(&to))
    {
        from = outline[from].parent;
    }
    let touched = outline.siblings(from).1.iter().take_while(|&&next| outline[next].range.start <= to);
    let until = touched.last().copied().unwrap_or(from);
    let beyond = |part: Range<usize>| text.get(part).is_some_and(|it| it.contains(char::is_alphabetic));
    let is_whole =
        !beyond(outline[from].range.start..range.start) && !beyond(range.end..outline[until].range.end);
    // A heading speaks for its whole section.
    let orphans = outline.siblings(until).1.first().is_some_and(|&next| !is_heading(outline, next))
        && (from..=until).any(|block| is_heading(outline, block));
    let is_statement =
        outline[from].kind == Kind::Row || (is_whole && outline[from].kind != Kind::Head && !orphans);
    is_statement.then(|| blocks(outline, from, until))?
}

/// Takes the sentences that `range` touches out of a paragraph or cell.
pub fn sentences(outline: &Outline, paragraph: usize, range: Range<usize>) -> Option<Vec<Splice>> {
    let (text, all) = (outline.text, outline.sentences(paragraph));
    let (first, last) =
        (all.iter().position(|it| overlap(it, &range))?, all.iter().rposition(|it| overlap(it, &range))?);
    let (previous, next) = (first.checked_sub(1).map(|i| &all[i]), all.get(last + 1));
    let (start, end) = (all[first].start, all[last].end);
    let introduces = next.is_none() && is_lead_in(&text[start..end]);
    let is_only_label = |it: &Range<usize>| {
        let label = &text[it.clone()];
        let is_lone_alert = label.starts_with("[!") && outline.siblings(paragraph).1.is_empty();
        first == 1 && (is_bold(label) || is_lone_alert) && words(label).count() <= 3
    };
    let cut = match (previous, next) {
        (_, Some(next)) if leans_back(&text[next.start..]) => return None,
        (previous, None) if previous.is_none_or(is_only_label) => return whole(outline, paragraph),
        _ if introduces => return None,
        (_, Some(next)) => {
            let label = start..start + prose::label_len(&text[start..end]);
            let label_stays =
                text[label.clone()].contains(char::is_alphanumeric) || !text[end..next.start].contains('\n');
            let label_stays = label_stays
                && !label.is_empty()
                && !outline.names.iter().any(|name| holds(&label, name))
                && prose::label_len(&text[next.clone()]) == 0;
            match previous
                .filter(|it| text[end..next.start].contains('\n') && !text[it.end..start].contains('\n'))
            {
                _ if label_stays => label.end..next.start,
                Some(previous) => previous.end..end,
                None => start..next.start,
            }
        }
        (previous, None) => previous?.end..end,
    };
    outline.can_cut(&cut).then(|| vec![Splice::cut(cut)])
}

/// Takes out a paragraph that names something, with the list or code that it introduces.
pub fn described(outline: &Outline, paragraph: usize) -> Option<Vec<Splice>> {
    let source = outline.source(paragraph);
    let is_attached = |next: &&usize| {
        let is_title = is_lead_in(source) || outline.names.contains(&outline[paragraph].range);
        is_title && matches!(outline[**next].kind, Kind::List | Kind::Code | Kind::Table)
    };
    match outline.siblings(paragraph).1.first().filter(is_attached) {
        Some(&next) => blocks(outline, paragraph, next),
        None => whole(outline, paragraph),
    }
}

/// Takes out a paragraph, unless what follows depends on it.
fn whole(outline: &Outline, paragraph: usize) -> Option<Vec<Splice>> {
    let ((before, after), parent) = (outline.siblings(paragraph), outline[paragraph].parent);
    let introduces = outline.source(paragraph).trim_end_matches('*').ends_with(':');
    if outline[parent].kind == Kind::Item && before.is_empty() {
        // A list below it may hold rules that are true without it.
        let is_all = after.iter().all(|&below| introduces && outline[below].kind == Kind::Code);
        return is_all.then(|| block(outline, parent))?;
    }
    let depends = |&next: &usize| {
        let source = outline.source(next);
        let is_reason = source.starts_with("**Why") || source.starts_with("**How to apply");
        outline[next].kind == Kind::Paragraph && (is_reason || leans_back(source))
    };
    let is_caption = after
        .first()
        .is_some_and(|&next| outline[next].kind == Kind::Code && touch(outline, paragraph, next));
    let stands_alone = outline[paragraph].kind == Kind::Paragraph
        && !introduces
        && !is_caption
        && !after.first().is_some_and(depends);
    stands_alone.then(|| block(outline, paragraph))?
}

/// Whether no blank line parts a block from the next.
fn touch(outline: &Outline, block: usize, next: usize) -> bool {
    outline.text[outline[block].range.end..outline[next].range.start].matches('\n').count() < 2
}

pub fn block(outline: &Outline, block: usize) -> Option<Vec<Splice>> {
    blocks(outline, block, block)
}

/// Takes out a run of siblings.
fn blocks(outline: &Outline, first: usize, last: usize) -> Option<Vec<Splice>> {
    let (text, parent) = (outline.text, outline[first].parent);
    let (before, after) = (outline.siblings(first).0, outline.siblings(last).1);
    let kind = |block: &usize| outline[*block].kind;
    if is_referred_to(outline, first) {
        return None;
    }
    if after.is_empty() && before.iter().all(|it| kind(it) == Kind::Head) {
        return if parent == 0 { Some(vec![Splice::cut(0..text.len())]) } else { block(outline, parent) };
    }
    let mut splices = Vec::new();
    match (before.last().map(|&previous| (previous, kind(&previous))), kind(&first)) {
        (_, Kind::Item | Kind::Row) => {
            let members = outline[parent].children.iter().filter(|it| kind(it) != Kind::Head).count();
            if let Some(&lead_in) = outline.siblings(parent).0.last().filter(|it| kind(it) == Kind::Paragraph)
            {
                let sentence = outline.sentences(lead_in).pop().filter(|it| is_lead_in(&text[it.clone()]));
                splices = sentence.map_or(Some(Vec::new()), |it| recount(outline, &it, members))?;
            }
            splices.extend(renumbered(outline, first, after));
        }
        (Some((previous, Kind::Paragraph)), _) if introduces(outline, previous, after) => {
            let sentences = outline.sentences(previous);
            match &sentences[..] {
                [.., kept, lead_in] if is_lead_in(&text[lead_in.clone()]) && outline.can_cut(lead_in) => {
                    splices.push(Splice::cut(kept.end..lead_in.end));
                }
                [_, _, ..] => return None,
                // A lead-in with a name of its own says something true.
                _ if outline.names.iter().any(|name| holds(&outline[previous].range, name)) => {
                    let end = outline[previous].range.end;
                    let is_label = words(outline.source(previous)).count() <= MOST_LABEL_WORDS;
                    match (outline[parent].kind, text[..end].ends_with(':')) {
                        (Kind::Item, false) => {}
                        (Kind::Item, true) if is_label => splices.push(Splice::cut(end - 1..end)),
                        _ => return None,
                    }
                }
                _ => return blocks(outline, previous, last),
            }
        }
        (Some((previous, Kind::Heading(level))), _) => {
            let next = after.iter().map(kind).find(|&it| it != Kind::Rule);
            if next.is_none_or(|it| matches!(it, Kind::Heading(other) if other <= level)) {
                return blocks(outline, previous, last);
            }
        }
        (Some((previous, Kind::Rule)), _) if after.first().is_none_or(|it| kind(it) == Kind::Rule) => {
            return blocks(outline, previous, last);
        }
        (Some((previous, Kind::Html)), _) if outline.source(previous).starts_with("<details") => {
            let is_bare = outline.source(previous).ends_with("</summary>");
            if let Some(&end) = after.first().filter(|&&it| is_bare && outline.source(it) == "</details>") {
                return blocks(outline, previous, end);
            }
        }
        (None, _) if outline[parent].kind == Kind::Item => return None,
        _ => {}
    }
    // The gap before the next block takes the place of the gap before these.
    let line = |block: usize| outline::lines(text, outline[block].range.clone());
    let starts_its_line =
        !text[line(first).start..outline[first].range.start].contains(|c: char| !" \t>".contains(c));
    let range = match (before.last(), after.first()) {
        (_, Some(&next)) if starts_its_line && (before.is_empty() || kind(&first) == Kind::Row) => {
            line(first).start..line(next).start
        }
        (None, Some(&next)) => outline[first].range.start..outline[next].range.start,
        (Some(&previous), next) => {
            let (own, following) = (outline[previous].range.end..line(first).start, outline[last].range.end);
            let breaks = |range: Range<usize>| text.get(range).map_or(0, |gap| gap.matches('\n').count());
            match next {
                Some(&next) if breaks(own) > breaks(following..line(next).start) => {
                    line(first).start..line(next).start
                }
                _ => outline[previous].range.end..following,
            }
        }
        (None, None) => return None,
    };
    splices.push(Splice::cut(range));
    Some(splices)
}

/// Whether it is a footnote, or a step of a list whose steps are cited by number.
fn is_referred_to(outline: &Outline, block: usize) -> bool {
    static BY_NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\w (?:step|item|rule|point)s? #?[0-9]").expect("a valid pattern"));
    let source = outline.source(block);
    let is_step = outline[block].kind == Kind::Item && source.starts_with(|c: char| c.is_ascii_digit());
    source.starts_with("[^") || (is_step && BY_NUMBER.is_match(outline.text))
}

/// Whether a paragraph is there for the block after it, of which `rest` is what follows.
fn introduces(outline: &Outline, paragraph: usize, rest: &[usize]) -> bool {
    let source = outline.source(paragraph);
    let is_label = outline[outline[paragraph].parent].kind == Kind::Item
        && outline.siblings(paragraph).0.is_empty()
        && rest.is_empty()
        && words(source).count() <= MOST_LABEL_WORDS
        && !source.ends_with('.');
    let goes_on =
        rest.first().is_some_and(|&it| matches!(outline[it].kind, Kind::List | Kind::Code | Kind::Table));
    is_label || (is_lead_in(source) && !goes_on)
}

fn is_lead_in(text: &str) -> bool {
    text.trim_end_matches(['*', '_']).ends_with([':', '：']) || (is_bold(text) && !text.ends_with(".**"))
}

fn is_bold(text: &str) -> bool {
    text.strip_prefix("**").and_then(|rest| rest.strip_suffix("**")).is_some_and(|it| !it.contains("**"))
}

fn is_heading(outline: &Outline, block: usize) -> bool {
    matches!(outline[block].kind, Kind::Heading(_))
}

/// Whether a text starts with a word that points at what was said before it.
pub fn leans_back(text: &str) -> bool {
    const WORDS: &str = "it its this these that those they their both otherwise then also instead however so";
    let first = text.split([' ', ',', '\'', '’', '\n']).next().unwrap_or_default();
    // "Never run it on production."
    let mut opening = text.split_whitespace().take(3).take_while(|word| !word.contains('`'));
    among(WORDS, &first.to_lowercase()) || opening.any(|word| among("it them it. them.", word))
}

/// Gives each later item of a numbered list the number of the one whose place it takes.
fn renumbered(outline: &Outline, first: usize, after: &[usize]) -> Vec<Splice> {
    let number = |item: usize| {
        let digits = outline.source(item).bytes().take_while(u8::is_ascii_digit).count();
        outline[item].range.start..outline[item].range.start + digits
    };
    let places = [first].into_iter().chain(outline.siblings(first).1.iter().copied());
    let renumber = |(&item, place): (&usize, usize)| {
        let (old, new) = (number(item), &outline.text[number(place)]);
        (outline.text[old.clone()] != *new).then(|| Splice::new(old, new))
    };
    after.iter().zip(places).filter_map(renumber).collect()
}

/// Lowers the number with which `lead_in` counts `members`. `None` if only one would be left to count.
pub fn recount(outline: &Outline, lead_in: &Range<usize>, members: usize) -> Option<Vec<Splice>> {
    let spelled = |number: usize| NUMBERS.split(' ').nth(number);
    let counts = |&(at, word): &(usize, &str)| {
        let is_it =
            word == members.to_string() || spelled(members).is_some_and(|it| it.eq_ignore_ascii_case(word));
        let (before, after) =
            (&outline.text[..lead_in.start + at], &outline.text[lead_in.start + at + word.len()..]);
        let plural_follows = words(after).take(3).any(|(_, next)| next.ends_with('s'));
        is_it
            && after.starts_with(' ')
            && plural_follows
            && !before.ends_with(['.', '-'])
            && !outline.is_in_name(lead_in.start + at)
    };
    let Some((at, word)) = words(&outline.text[lead_in.clone()]).filter(counts).last() else {
        return Some(Vec::new());
    };
    let mut lower = match spelled(members - 1) {
        _ if members <= 2 => return None,
        _ if members == 3 && outline.text[..lead_in.start + at].to_lowercase().ends_with("all ") => {
            return None;
        }
        Some(spelled) if word.starts_with(char::is_alphabetic) => spelled.to_owned(),
        _ => (members - 1).to_string(),
    };
    if word.starts_with(char::is_uppercase) {
        lower[..1].make_ascii_uppercase();
    }
    Some(vec![Splice::new(lead_in.start + at..lead_in.start + at + word.len(), lower)])
}

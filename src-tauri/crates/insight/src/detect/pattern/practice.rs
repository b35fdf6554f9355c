//! Picks out the sentences of a note that say how something is done.

use std::ops::Range;

use helix_bg_text::grammar::{self, Bond, Class, Form, Sentence, Stem, Token, Vocabulary};

pub struct Practice {
    /// The position of its note.
    pub note: usize,
    pub range: Range<usize>,
    /// Its distinct content stems, in order of number.
    pub stems: Vec<Stem>,
    /// Those that are plain words, as they come. A name, a path or code is a subject, and not a practice.
    pub plain: Vec<Stem>,
    /// Those that say how: its verbs, and a means such as "with a checksum".
    pub verbs: Vec<Stem>,
    /// The word before its first verb, if that is who acts.
    pub doer: Option<Stem>,
    pub negated: bool,
}

/// A plain statement counts only among a note's first sentences. A rule counts anywhere.
const OPENING: usize = 3;
/// It bounds memory, and a longer list of rules is a handbook that applies none of them.
const MAX_PER_NOTE: usize = 8;
/// Content words: a practice and a subject need this many, and more are not one statement.
const WORDS: Range<usize> = 4..25;
/// A sentence with one of these tells what is possible or what someone tried, not what is done.
const HEDGES: &str = "can could might may would will ll i you your let here";
/// Words that bring in the means by which a thing is done.
const MEANS: &str = "with via through using behind";

pub fn read(note: usize, text: &str, vocabulary: &mut Vocabulary) -> Vec<Practice> {
    let sentences = vocabulary.read(text);
    let body = sentences.iter().filter(|sentence| !sentence.is_heading(text)).enumerate();
    let practice = |(number, sentence)| practice(note, text, sentence, number < OPENING);
    body.filter_map(practice).take(MAX_PER_NOTE).collect()
}

fn practice(note: usize, text: &str, sentence: &Sentence, opening: bool) -> Option<Practice> {
    let (all, label) = (&sentence.tokens, sentence.label(text));
    let tokens = &all[label..];
    // A past tense tells of one occasion, and an infinitive or a gerund only of a purpose or a time.
    let habitual = |&at: &usize| match all[at].word.form {
        Form::Ing => false,
        Form::Past => all[label..at].iter().any(|token| token.word.class == Class::Be),
        Form::Base | Form::S => at == label || !all[at - 1].is(text, "to"),
    };
    let acting: Vec<usize> =
        (label..all.len()).filter(|&at| sentence.acts(text, at)).filter(habitual).collect();
    let first = *acting.first()?;
    let lead =
        text[sentence.range.start..tokens[0].range().start].trim_end_matches(|c: char| !c.is_whitespace());
    let range = sentence.range.start + lead.len()..sentence.range.end;
    let written = &text[range.clone()];
    let rule = first == label || tokens.iter().any(|token| token.is(text, "always never must we"));
    // A title such as "Merge conflict resolution" has none of the small words of a sentence.
    let whole = tokens.iter().any(|token| !matches!(token.word.class, Class::Content | Class::Number));
    let stems = grammar::stems(tokens);
    if !(whole && (rule || (opening && written.ends_with('.'))) && WORDS.contains(&stems.len()))
        || !sentence.is_prose(text)
        || written.ends_with(['?', ':'])
        || ["](", "~~"].iter().any(|markup| written.contains(markup))
        || tokens.iter().any(|token| token.is(text, HEDGES))
    {
        return None;
    }
    let mut plain: Vec<Stem> = Vec::new();
    for at in (label..all.len()).filter(|&at| all[at].is_content() && is_plain(text, sentence, at)) {
        plain.extend(Some(all[at].word.stem).filter(|stem| !plain.contains(stem)));
    }
    let means = (label + 1..all.len()).filter(|&at| all[at - 1].is(text, MEANS) && !all[at].is(text, "the"));
    let means =
        means.filter_map(|at| all[at..].iter().take(2).position(Token::is_content).map(|skip| at + skip));
    let how: Vec<Token> = acting.iter().copied().chain(means).map(|at| all[at]).collect();
    let mut verbs = grammar::stems(&how);
    verbs.retain(|verb| plain.contains(verb));
    let negated = all[label..first].iter().any(|token| token.word.class == Class::Negation);
    let doer = all[label..first].last().filter(|token| token.is_content()).map(|token| token.word.stem);
    Some(Practice { note, range, stems, plain, verbs, doer, negated })
}

/// Whether a token is a word: not code, a prefix, or part of a path, an identifier or a capitalised name.
fn is_plain(text: &str, sentence: &Sentence, at: usize) -> bool {
    let (tokens, range) = (&sentence.tokens, sentence.tokens[at].range());
    let (before, after) = (&text[sentence.range.start..range.start], &text[range.end..sentence.range.end]);
    let left = before.rsplit(char::is_whitespace).next().unwrap_or("");
    let right =
        after.split(char::is_whitespace).next().unwrap_or("").trim_end_matches(|c| ".,;:)*".contains(c));
    let attached = |side: &str| side.contains(['/', '.', '_']);
    let capital =
        |at: usize| at > 0 && tokens.get(at).is_some_and(|t| t.text(text).starts_with(char::is_uppercase));
    let joined = |at: usize| tokens.get(at).is_some_and(|token| token.bond == Bond::Joined);
    let prefix = range.len() <= 3 && after.starts_with('-');
    let name = capital(at) && (capital(at - 1) || capital(at + 1));
    !(before.matches('`').count() % 2 == 1
        || attached(left)
        || attached(right)
        || joined(at)
        || joined(at + 1)
        || prefix
        || name)
}

impl Practice {
    /// The part of the sentence that has `core`, as an order: "the log is hashed first" gives "hash first".
    ///
    /// There is none if the subject is a part of the practice, or if the rest would not be grammatical.
    pub fn as_order(&self, text: &str, core: &[Stem], vocabulary: &mut Vocabulary) -> Option<String> {
        let sentence = vocabulary.sentence(text, self.range.clone());
        let tokens = &sentence.tokens;
        let in_core = |at: &usize| core.contains(&tokens[*at].word.stem);
        let core_start = (0..tokens.len()).find(in_core)?;
        // Where the practice is a means, it starts at the verb that leads to it.
        let verb = (core_start..tokens.len()).filter(in_core).chain((0..core_start).rev());
        let first = verb.into_iter().find(|&at| sentence.acts(text, at))?;
        let found = |stem: &Stem| (first..tokens.len()).find(|&at| tokens[at].word.stem == *stem);
        let last = core.iter().map(found).collect::<Option<Vec<_>>>()?.into_iter().max()?;
        let ends = |at: &usize| {
            let gap = &text[tokens[at - 1].range().end..tokens[*at].range().start];
            let reason = tokens[*at].is(text, "so because since which");
            reason
                || (tokens[*at].bond == Bond::Break
                    && [", ", "; ", " (", ": "].iter().any(|m| gap.contains(m)))
        };
        let end = (last + 1..tokens.len()).find(ends).unwrap_or(tokens.len());
        let second_subject = tokens[first..end].iter().any(|token| token.word.class == Class::Be);
        if self.negated || tokens.get(first + 1)?.is(text, "by") || (second_subject && first > 0) {
            return None;
        }
        let (mut order, mut copied) = (String::new(), tokens[first].range().start);
        for at in first..end {
            let coordinated = at == first || tokens[at - 1].is(text, "and then or");
            let base = grammar::base_verb(tokens[at].text(text));
            if let Some(base) =
                base.filter(|_| coordinated && tokens[at].word.form == tokens[first].word.form)
            {
                order += &text[copied..tokens[at].range().start];
                order += base;
                copied = tokens[at].range().end;
            }
        }
        let end = tokens[end - 1].range().end;
        let tail = text[end..self.range.end].split(char::is_whitespace).next().unwrap_or("");
        let order = order + &text[copied..end] + tail.trim_end_matches(['.', ',', ';', ':']);
        // "Its" would point at a subject that is no longer there.
        Some(order.replace(" its ", " the ").replace(" their ", " the "))
    }
}

//! Reads a note as a problem and the answer to it.

use std::ops::Range;

use helix_bg_text::grammar::{self, Bond, Class, Form, Sentence, Stem, Token, Vocabulary};

pub struct Case {
    pub problem: Passage,
    pub answer: Passage,
    /// The stems of the problem that say what it is about, and not just that it is one.
    pub subject: Vec<Stem>,
    pub sign: Sign,
}

/// How plainly a note shows that it is about a problem.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// It is only a brief note in two parts, as any two facts are.
    Shape,
    /// It names a risk, a need or a cure.
    Implied,
    /// It says that something is wrong.
    Stated,
}

pub struct Passage {
    pub range: Range<usize>,
    pub stems: Vec<Stem>,
}

const PROBLEM_LABELS: &str = "problem issue symptom symptoms bug error gotcha trouble";
const ANSWER_LABELS: &str = "solution fix workaround resolution answer remedy mitigation decision prevention";
/// Verbs whose subject or object is the remedy: "a lease prevents that", "we solved it".
const REMEDIES: &str = "avoid avoids avoided prevent prevents prevented stop stops stopped keeps solve solves \
    solved fix fixes fixed cure cures cured handles handled protects ensures instead now";
/// Words for a risk or a need, which call for an answer as a fault does.
const NEEDS: &str = "can may might sometimes occasionally randomly often must need needs should block blocks \
    blocked drop drops dropped reject rejects rejected expire expires expired cause causes caused";
/// Without labels, a problem is stated within this many sentences. A later one is not what the note is about.
const OPENING: usize = 3;
/// A note that does not say that anything is wrong is read as a problem only if it has at most this many clauses.
const BRIEF: usize = 3;
/// Fewer content words cannot describe a problem, and more are not one statement.
const WORDS: Range<usize> = 3..40;

impl Case {
    pub fn read(text: &str, vocabulary: &mut Vocabulary) -> Option<Self> {
        let sentences = vocabulary.read(text);
        let case = labelled(text, &sentences).or_else(|| unlabelled(text, &sentences))?;
        (WORDS.contains(&case.problem.stems.len()) && !case.answer.stems.is_empty()).then_some(case)
    }

    fn new(text: &str, problem: &Clause, answer: &Clause, sign: Sign) -> Self {
        let subject: Vec<Token> =
            problem.tokens().iter().copied().filter(|token| !token.word.trouble).collect();
        Self {
            problem: problem.passage(text),
            answer: answer.passage(text),
            subject: grammar::stems(&subject),
            sign,
        }
    }
}

/// A run of one sentence's tokens.
#[derive(Clone)]
struct Clause<'a> {
    sentence: &'a Sentence,
    tokens: Range<usize>,
}

impl<'a> Clause<'a> {
    fn after_label(text: &str, sentence: &'a Sentence) -> Self {
        Self { sentence, tokens: sentence.label(text)..sentence.tokens.len() }
    }

    fn tokens(&self) -> &'a [Token] {
        &self.sentence.tokens[self.tokens.clone()]
    }

    fn passage(&self, text: &str) -> Passage {
        let tokens = self.tokens();
        let (start, end) = (tokens[0].range().start, tokens[tokens.len() - 1].range().end);
        // Whole runs without spaces, so that a backtick or a bracket keeps its partner.
        let bounds = &self.sentence.range;
        let before = text[bounds.start..start].trim_end_matches(|c: char| !c.is_whitespace() && c != ':');
        let after = text[end..bounds.end].split(char::is_whitespace).next().unwrap_or("");
        let range = bounds.start + before.len()..end + after.trim_end_matches(['.', ',', ';', ':']).len();
        Passage { range, stems: grammar::stems(tokens) }
    }

    fn has_trouble(&self, text: &str) -> bool {
        let tokens = self.tokens();
        let status = |token: &Token| token.text(text).len() == 3 && token.text(text).starts_with(['4', '5']);
        let phrase = |pair: &[Token]| {
            (pair[0].is(text, "HTTP status returns answers") && status(&pair[1]))
                || (pair[0].is(text, "rate") && pair[1].is(text, "limit limits limited"))
                || (pair[0].is(text, "time times timed timing run runs ran") && pair[1].is(text, "out"))
                || (pair[0].is(text, "fill fills filled pile piles piled") && pair[1].is(text, "up"))
                || (pair[0].is(text, "is was gets got ran runs") && pair[1].is(text, "full locked blocked"))
        };
        // In "errors are logged", trouble is the subject of a design.
        let skipped = usize::from(tokens[0].word.form == Form::S && tokens[1].word.class == Class::Be);
        tokens[skipped..].iter().any(|token| token.word.trouble && token.bond != Bond::Joined)
            || self.has(text, "cannot")
            || tokens.windows(2).any(phrase)
    }

    /// Whether it tells the reader what to do, or says what was done.
    fn has_remedy(&self, text: &str) -> bool {
        let tokens = self.tokens();
        (tokens[0].word.action && tokens[0].word.form != Form::S)
            || self.has(text, "we always never")
            || self.has(text, REMEDIES)
    }

    /// Whether it is an order, or the occasion for one, such as "when fixing a crash". Neither reports a fault.
    fn is_rule(&self, text: &str) -> bool {
        let (first, second) = (self.tokens()[0], self.tokens()[1]);
        // "Log files fill the disk" opens with a noun that is also a verb.
        let order = first.word.action
            && first.word.form == Form::Base
            && (!second.is_content() || self.has(text, "before"));
        order
            || first.is(text, "always never use")
            || (first.is(text, "when after before") && second.word.form == Form::Ing)
    }

    fn has(&self, text: &str, words: &str) -> bool {
        self.tokens().iter().any(|token| token.is(text, words))
    }

    /// Its parts, with a cause before its consequence.
    fn split(self, text: &str) -> Vec<Self> {
        let (all, Range { start, end }) = (&self.sentence.tokens, self.tokens);
        let part = |tokens: Range<usize>| Self { sentence: self.sentence, tokens };
        let gap = |at: usize| &text[all[at - 1].range().end..all[at].range().start];
        let purpose = |at: usize| {
            all[at].is(text, "to")
                && all.get(at + 1).is_some_and(|verb| verb.is(text, "avoid prevent stop fix"))
        };
        let conditional = all[start].is(text, "when whenever if because since to");
        let mended =
            all[start..end].iter().position(|token| token.is(text, "fixed solved avoided prevented"));
        for (at, token) in all.iter().enumerate().take(end).skip(start + 1) {
            let comma = gap(at).contains(',');
            let pause = [";", ": ", "—", " - ", "->", "→"].iter().any(|mark| gap(at).contains(mark));
            let (first, second) = if comma && token.is(text, "so") {
                (start..at, at + 1..end)
            } else if pause || (comma && conditional) {
                (start..at, at..end)
            } else if token.is(text, "by with") && mended.is_some_and(|verb| start + verb + 1 < at) {
                (start..at, at + 1..end)
            } else if token.is(text, "because otherwise") {
                (at + 1..end, start..at)
            } else if purpose(at) {
                (at + 2..end, start..at)
            } else {
                continue;
            };
            let parts = [first, second].into_iter().filter(|tokens| !tokens.is_empty());
            return parts.flat_map(|tokens| part(tokens).split(text)).collect();
        }
        vec![part(start..end)]
    }
}

/// From a note with labels or headings such as "Problem" and "Fix".
fn labelled(text: &str, sentences: &[Sentence]) -> Option<Case> {
    let under = |labels: &str| {
        sentences.iter().enumerate().find_map(|(at, sentence)| {
            let label = if sentence.is_heading(text) { sentence.tokens.len() } else { sentence.label(text) };
            let named = label <= 2 && sentence.tokens[..label].last()?.is(text, labels);
            let next = sentences.get(at + 1).filter(|next| next.is_prose(text));
            let body = if label < sentence.tokens.len() { Some(sentence) } else { next };
            let body = body.filter(|body| named && body.is_prose(text))?;
            Some(Clause::after_label(text, body)).filter(|clause| !clause.tokens.is_empty())
        })
    };
    let case = Case::new(text, &under(PROBLEM_LABELS)?, &under(ANSWER_LABELS)?, Sign::Stated);
    (case.problem.range.end <= case.answer.range.start).then_some(case)
}

fn unlabelled(text: &str, sentences: &[Sentence]) -> Option<Case> {
    // A sentence in brackets is a citation or an aside.
    let body = sentences
        .iter()
        .filter(|sentence| sentence.is_prose(text) && !text[sentence.range.clone()].starts_with('('));
    let whole =
        body.map(|sentence| Clause::after_label(text, sentence)).filter(|clause| clause.tokens.len() > 2);
    let opening: Vec<Vec<Clause>> = whole.take(OPENING + 1).map(|clause| clause.split(text)).collect();
    let early = opening.iter().take(OPENING).map(Vec::len).sum();
    let clauses: Vec<Clause> =
        opening.into_iter().flatten().filter(|clause| clause.tokens.len() > 1).collect();
    let before_last = &clauses[..clauses.len().saturating_sub(1).min(early)];
    let trouble = before_last.iter().position(|clause| clause.has_trouble(text) && !clause.is_rule(text));
    let brief = (2..=BRIEF).contains(&clauses.len()) && sentences.len() <= BRIEF + 1;
    let first = trouble.or((brief && !clauses[0].is_rule(text)).then_some(0))?;
    let sentence = clauses[first].sentence;

    // The next item of a list, or the next section, is about something else.
    let follows = |at: &usize| {
        let between = text.get(sentence.range.end..clauses[*at].sentence.range.start).unwrap_or("");
        !between
            .lines()
            .skip(1)
            .any(|line| line.trim_start().starts_with(|c: char| "-*+#".contains(c) || c.is_numeric()))
    };
    let rest: Vec<usize> = (first + 1..clauses.len()).take_while(follows).collect();
    let remedy = rest.iter().find(|&&at| clauses[at].has_remedy(text));
    // A brief note's last words are its answer, whatever their verb.
    let answer = *remedy.or(rest.last().filter(|_| brief))?;

    // The clauses of the problem's own sentence that lead up to the answer belong to the problem.
    let same = clauses[..answer].iter().filter(|clause| std::ptr::eq(clause.sentence, sentence));
    let tokens =
        same.map(|clause| clause.tokens.clone()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
    let problem = Clause { sentence, tokens };
    let mut answer = clauses[answer].clone();
    if !std::ptr::eq(answer.sentence, sentence) || answer.tokens.start >= problem.tokens.end {
        answer.tokens.end = answer.sentence.tokens.len();
    }
    let implied =
        problem.has(text, NEEDS) || problem.tokens()[0].is(text, "to") || answer.has(text, REMEDIES);
    let sign = match trouble {
        Some(_) => Sign::Stated,
        None if implied => Sign::Implied,
        None => Sign::Shape,
    };
    Some(Case::new(text, &problem, &answer, sign))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<(&str, &str)> {
        let case = Case::read(text, &mut Vocabulary::default())?;
        Some((&text[case.problem.range], &text[case.answer.range]))
    }

    #[test]
    fn the_problem_is_found_wherever_the_sentence_puts_it() {
        let want = Some(("large imports run out of memory", "stream the rows"));
        for text in [
            "large imports run out of memory; stream the rows.",
            "gotcha: large imports run out of memory, so stream the rows.",
            "stream the rows, because large imports run out of memory.",
            "**Problem**: large imports run out of memory.\n\n**Fix**: stream the rows.",
            "# Imports\n## Symptom\nlarge imports run out of memory\n## Notes\nSeen twice.\n## Solution\nstream the rows",
        ] {
            assert_eq!(read(text), want, "{text}");
        }
        assert_eq!(
            read("Fixed the `open()` crash by pinning it."),
            Some(("Fixed the `open()` crash", "pinning it"))
        );
    }

    #[test]
    fn a_rule_or_a_lone_complaint_is_no_case() {
        assert_eq!(read("Sign every build."), None);
        assert_eq!(read("The nightly build fails on Mondays."), None);
        assert_eq!(read("Sign every nightly build. Upload it to the mirror."), None);
    }
}

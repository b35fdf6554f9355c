//! Decides from their words whether two claims are about the same thing and differ on it.
//!
//! The inference model calls any two facts about one subject a contradiction, so it is asked only about
//! claims that agree in everything but one place.

use helix_bg_text::Stem;

use super::claim::{Claim, Form, Role, Term};
use super::lexicon::Verb;

/// A value is a name or a short phrase. A longer difference is another statement.
const MAX_VALUE_TERMS: usize = 3;

/// How two claims differ, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conflict {
    /// The newer sets aside what the older relies on.
    Dropped,
    /// One denies what the other says.
    Negation,
    /// They give different numbers or versions.
    Amount,
    /// They take opposites, or two tools for one job.
    Rival,
    /// They fill one place with different names or words.
    Value,
    /// They describe one named thing differently.
    Description,
}

pub fn conflict(older: &Claim, newer: &Claim) -> Option<Conflict> {
    let apart = older.scope != 0 && newer.scope != 0 && older.scope != newer.scope;
    if apart || (older.negated && newer.negated) {
        return None;
    }
    if drops(older, newer) {
        return Some(Conflict::Dropped);
    }
    let (old, new) = (Side::new(older, newer), Side::new(newer, older));
    let (short, long) = if older.terms.len() < newer.terms.len() { (&old, &new) } else { (&new, &old) };
    let general = !(older.past || newer.past || old.owns(Role::Condition) || new.owns(Role::Condition));
    let found = match (older.negated, newer.negated) {
        _ if !general => None,
        (true, _) => denies(&old, &new).then_some(Conflict::Negation),
        (_, true) => denies(&new, &old).then_some(Conflict::Negation),
        _ if amounts_differ(&old, &new) => Some(Conflict::Amount),
        _ if take_rivals(&old, &new) => Some(Conflict::Rival),
        _ => values_differ(&old, &new).then_some(Conflict::Value),
    };
    found.or_else(|| describe_one_thing(short, long).then_some(Conflict::Description))
}

/// A claim, seen against another.
struct Side<'a> {
    claim: &'a Claim,
    /// Its terms that the other lacks.
    own: Vec<Term>,
    /// Its terms that the other has too.
    shared: Vec<Term>,
}

impl<'a> Side<'a> {
    fn new(claim: &'a Claim, other: &Claim) -> Self {
        let (shared, mut own): (Vec<Term>, Vec<Term>) = claim.terms.iter().partition(|t| other.has(t.stem));
        // "Use X" and "X" prescribe the same.
        own.retain(|term| term.role != Role::Verb || claim.verb != Some(Verb::Choosing));
        Self { claim, own, shared }
    }

    fn owns(&self, role: Role) -> bool {
        self.own.iter().any(|term| term.role == role)
    }

    fn shares(&self, role: Role) -> bool {
        self.shared.iter().any(|term| term.role == role)
    }

    fn shared_nouns(&self) -> usize {
        self.shared.iter().filter(|term| term.role != Role::Verb).count()
    }

    fn own_but(&self, is_left_out: impl Fn(&Term) -> bool) -> Vec<Term> {
        self.own.iter().filter(|term| !is_left_out(term)).copied().collect()
    }

    /// The terms at the first place where it differs, and those at later places.
    fn places(&self) -> (&[Term], &[Term]) {
        self.own.split_at(self.own.iter().take_while(|term| term.role == self.own[0].role).count())
    }
}

fn drops(older: &Claim, newer: &Claim) -> bool {
    let relies_on = |stem: &Stem| older.has(*stem) && !older.dropped.contains(stem);
    if newer.dropped.is_empty() || !newer.dropped.iter().all(relies_on) || older.negated || older.past {
        return false;
    }
    let others = || older.terms.iter().filter(|term| !newer.dropped.contains(&term.stem));
    let shared = others().filter(|term| newer.has(term.stem)).count();
    let unshared = others().filter(|term| term.role != Role::Verb && !newer.has(term.stem)).count();
    // "Instead of" is also how any advice is given, so it needs the rest to match.
    if newer.changed { unshared <= shared + 1 } else { shared >= 2 && unshared == 0 }
}

/// Whether `denial` rules out all that `other` says, and not just a special case of it.
fn denies(denial: &Side, other: &Side) -> bool {
    let same_deed = !other.owns(Role::Subject) && !other.owns(Role::Verb);
    same_deed && denial.own.is_empty() && denial.shared.len() >= other.own.len().max(2)
}

fn amounts_differ(old: &Side, new: &Side) -> bool {
    let amount = |side: &Side| side.own.iter().copied().find(Term::is_amount);
    let (Some(a), Some(b)) = (amount(old), amount(new)) else { return false };
    // A number in the subject names the thing, as in "Exit code 2", unless nothing else differs.
    if a.role == Role::Subject || b.role == Role::Subject {
        let sole = |side: &Side| side.own.len() == 1 && side.claim.in_role(Role::Complement).count() >= 2;
        return sole(old) && sole(new);
    }
    let (old_rest, new_rest) = (old.own_but(Term::is_amount), new.own_but(Term::is_amount));
    // With only a name in common, as in "Python 3.8", any further word may be another matter.
    let anchored =
        old.shares(Role::Subject) || old.shared_nouns() >= 2 || old_rest.len() + new_rest.len() == 0;
    // In "Add the changelog for 1.2" the number is the occasion, and no setting.
    let is_work = |side: &Side, amount: Term| match side.claim.verb {
        Some(Verb::Ending) => true,
        Some(Verb::Additive) => !side.shares(Role::Subject) && amount.form == Form::Amount(None),
        Some(Verb::Changing) => amount.role == Role::Qualifier,
        _ => false,
    };
    a.form == b.form
        && old.shared_nouns() >= 1
        && anchored
        && !is_work(old, a)
        && !is_work(new, b)
        && rest_agrees(&old_rest, &new_rest, new.claim)
}

fn take_rivals(old: &Side, new: &Side) -> bool {
    let mut pairs = old.own.iter().flat_map(|a| new.own.iter().map(move |b| (a, b)));
    let Some((a, b)) = pairs.find(|(a, b)| a.rivals.is_some() && a.rivals == b.rivals) else { return false };
    // "PostgreSQL 16" is one value.
    let rest = |side: &Side, rival: &Term| {
        side.own_but(|t| {
            t.stem == rival.stem || t.role == Role::Verb || (t.role == rival.role && t.is_amount())
        })
    };
    let is_value = |term: &Term| !matches!(term.role, Role::Subject | Role::Qualifier);
    let verbs_allow = a.role == Role::Verb
        || (!(old.owns(Role::Verb) && new.owns(Role::Verb))
            && (old.claim.verb != Some(Verb::Additive) || excludes_others(old, new)));
    is_value(a)
        && is_value(b)
        && verbs_allow
        && !old.shared.is_empty()
        && rest_agrees(&rest(old, a), &rest(new, b), new.claim)
}

fn values_differ(old: &Side, new: &Side) -> bool {
    let ((was, old_rest), (is, new_rest)) = (old.places(), new.places());
    let (Some(a), Some(b)) = (was.first(), is.first()) else { return false };
    // "Docs: …" is a label on any remark, and "Build tool: …" names a setting.
    let is_remark = |side: &Side| side.claim.field && side.claim.in_role(Role::Subject).count() < 2;
    // One report of work does not overrule another.
    let is_work = matches!(old.claim.verb, Some(Verb::Changing | Verb::Ending));
    // "We deploy to X" has nothing to share but its verb.
    let is_bare = |side: &Side| {
        side.claim.terms.len() == 2
            && side.own.iter().all(|t| t.form == Form::Name && matches!(t.role, Role::Setting(_)))
    };
    let has_topic = old.shared_nouns() > 0 || (old.shares(Role::Verb) && is_bare(old) && is_bare(new));
    if !has_topic || is_work || is_remark(old) || is_remark(new) {
        return false;
    }
    if new.claim.changed && new.claim.verb == Some(Verb::Changing) {
        // "The frontend was migrated to Elm" against any one name that the frontend is said to be in.
        let names =
            |side: &Side| side.own.iter().any(|t| t.form == Form::Name && matches!(t.role, Role::Setting(_)));
        let one_subject = old.shares(Role::Subject) && !old.owns(Role::Subject) && !new.owns(Role::Subject);
        return one_subject && names(old) && names(new) && old.own.len() <= 2;
    }
    let is_short = was.len().max(is.len()) <= MAX_VALUE_TERMS;
    if a.role != b.role
        || !is_short
        || a.is_amount()
        || b.is_amount()
        || !rest_agrees(old_rest, new_rest, new.claim)
    {
        return false;
    }
    // "Use X for Y", or "use single quotes" against "use double quotes".
    let head = |side: &Side| side.claim.in_role(Role::Object).last().map(|term| term.stem);
    let one_purpose = (old.shares(Role::Qualifier) && new.shares(Role::Qualifier))
        || (head(old) == head(new) && (a.form == Form::Word || old.shares(Role::Subject)));
    let picks_for_a_purpose =
        one_purpose && [old, new].iter().all(|side| side.claim.verb == Some(Verb::Choosing));
    match a.role {
        Role::Subject => new.claim.changed && old.shared.len() >= 2,
        Role::Complement => true,
        Role::Object => picks_for_a_purpose || excludes_others(old, new),
        Role::Setting(_) => old.claim.verb != Some(Verb::Additive) || excludes_others(old, new),
        Role::Verb | Role::Qualifier | Role::Condition => false,
    }
}

/// Whether "now" or "only" leaves room for one value where the verb alone would allow many.
fn excludes_others(old: &Side, new: &Side) -> bool {
    let replaces = new.claim.changed && old.claim.verb != Some(Verb::Additive);
    old.shares(Role::Subject) && (replaces || old.claim.exclusive || new.claim.exclusive)
}

/// Whether the other terms in which two claims differ leave them about the same thing.
///
/// One may say more than the other, but not about another subject, nor for a special case.
fn rest_agrees(old: &[Term], new: &[Term], newer: &Claim) -> bool {
    let narrows =
        |term: &Term| term.role == Role::Subject || (!newer.changed && term.role == Role::Qualifier);
    (old.is_empty() || new.is_empty()) && !old.iter().chain(new).any(narrows)
}

/// Whether both say what one named thing is, or tell of one event, and the shorter adds little of its own.
fn describe_one_thing(short: &Side, long: &Side) -> bool {
    let has_subject = |side: &Side| side.claim.in_role(Role::Subject).next().is_some();
    // "Ada Lovelace" is "Augusta Ada Lovelace", but "the read timeout" is not "the timeout".
    let fuller_name = |side: &Side| {
        let mut subject = side.claim.in_role(Role::Subject);
        !side.owns(Role::Subject) || (side.claim.named && subject.all(|term| !term.is_amount()))
    };
    let within = |a: &Side, b: &Side| has_subject(a) && !a.owns(Role::Subject) && fuller_name(b);

    let is_spoken_of = |term: &Term| long.claim.has(term.stem) || long.claim.asides.contains(&term.stem);
    let predicate = short.claim.terms.iter().filter(|term| term.role != Role::Subject);
    let (spoken_of, added): (Vec<&Term>, Vec<&Term>) = predicate.partition(|term| is_spoken_of(term));
    let unnamed = long.claim.anonymous && !has_subject(long) && !spoken_of.is_empty();
    let (named, defined) = (short.claim.named || long.claim.named, short.claim.defines || long.claim.defines);
    let past = short.claim.past || long.claim.past;
    // Doing another thing, or the same to something else, is no rival account.
    let other_deed = added
        .iter()
        .any(|term| term.role == Role::Verb && spoken_of.len() < 2 || term.role == Role::Object && !past);
    let denied = short.claim.negated != long.claim.negated;
    let same_matter =
        ((short.claim.equates || short.claim.exclusive) && long.claim.equates && (named || defined))
            || ((named || long.claim.defines)
                && (past || defined || denied)
                && !spoken_of.is_empty()
                && !other_deed);
    let is_field = short.claim.field || long.claim.field;
    same_matter
        && !is_field
        && (within(short, long) || within(long, short) || unnamed)
        && added.len() <= MAX_VALUE_TERMS
}

//! The exam that a judge sits before it is shown any note, since a weak judge is worse than none.
//!
//! Only a sure answer that reports something becomes a finding, so only such claims are marked: nearly all of
//! them must be right, and they must cover most of what there was to find.

mod paper;

use std::collections::BTreeMap;

use helix_bg_core::question::{Answer, JudgedBy, Question, Refusal, Task};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use paper::{Labelled, PAPER};

/// Findings should be right nine times in ten. This allows for one question whose label is arguable.
const LEAST_RIGHT: f32 = 0.85;
const LEAST_FOUND: f32 = 0.6;
/// Replies that are no answer, or invent a quote. Each would be time or money spent for nothing.
const MOST_UNUSABLE: f32 = 0.1;
/// The questions of one task in a short exam.
const SHORT: usize = 30;

/// One judge's marks so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sitting {
    /// For an agent at work, whose user is waiting and whose context the questions fill.
    pub short: bool,
    /// By the question's id, so that only a question that has changed is put again.
    marks: BTreeMap<String, Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Mark {
    Found,
    Silent,
    Wrong,
    Unusable,
}

/// How a judge has done on one task.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct TaskScore {
    #[ts(type = "string")]
    pub task: Task,
    pub result: ExamResult,
    pub asked: usize,
    pub questions: usize,
    /// Of those asked, how many had something to find.
    pub findable: usize,
    pub found: usize,
    pub wrong: usize,
    pub unusable: usize,
    /// The chance that its next claim is right, by the rule of succession.
    pub confidence: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ExamResult {
    Passed,
    /// As soon as a pass is out of reach.
    Failed,
    Unfinished,
}

impl Sitting {
    pub fn score(&self, task: Task) -> TaskScore {
        let marks = || self.paper(task).filter_map(|labelled| self.marks.get(&labelled.question.id));
        let [found, wrong, unusable] = [Mark::Found, Mark::Wrong, Mark::Unusable]
            .map(|mark| marks().filter(|&&given| given == mark).count());
        let (asked, questions) = (marks().count(), self.paper(task).count());
        let positives = self.paper(task).filter(|labelled| labelled.is_positive()).count();
        let to_come = self.left(task).filter(|labelled| labelled.is_positive()).count();
        let at_best = (found + to_come) as f32;
        let within_reach = at_best >= LEAST_RIGHT * (at_best + wrong as f32)
            && at_best >= LEAST_FOUND * positives as f32
            && unusable as f32 <= (MOST_UNUSABLE * questions as f32).ceil();
        let result = match (within_reach, asked == questions) {
            (false, _) => ExamResult::Failed,
            (true, true) => ExamResult::Passed,
            (true, false) => ExamResult::Unfinished,
        };
        let confidence = (found + 1) as f32 / (found + wrong + 2) as f32;
        TaskScore {
            task,
            result,
            asked,
            questions,
            findable: positives - to_come,
            found,
            wrong,
            unusable,
            confidence,
        }
    }

    /// The smaller tasks have too few questions to tell skill from luck, so each takes a pass in `pair` too.
    pub fn result(&self, task: Task) -> ExamResult {
        match self.score(Task::Pair).result {
            ExamResult::Passed => self.score(task).result,
            result => result,
        }
    }

    /// What is still to be answered before there is a result for `task`, all of one task.
    pub fn to_answer(&self, task: Task) -> Vec<Question> {
        if self.result(task) != ExamResult::Unfinished {
            return Vec::new();
        }
        let task = if self.result(Task::Pair) == ExamResult::Passed { task } else { Task::Pair };
        self.left(task).map(|labelled| labelled.question.clone()).collect()
    }

    /// Marks `reply` if `id` is an exam question's, and says whether it is. The first mark stands.
    pub fn mark(&mut self, id: &str, reply: &str) -> bool {
        let Some(labelled) = PAPER.iter().find(|labelled| labelled.question.id == id) else { return false };
        let mark = labelled.question.read(reply).and_then(|answer| mark(labelled, answer));
        self.marks.entry(id.into()).or_insert(mark.unwrap_or(Mark::Unusable));
        true
    }

    pub fn start_again(&mut self) {
        self.marks.clear();
    }

    fn paper(&self, task: Task) -> impl Iterator<Item = &'static Labelled> {
        let all = PAPER.iter().filter(move |labelled| labelled.question.task == task);
        all.take(if self.short { SHORT } else { usize::MAX })
    }

    fn left(&self, task: Task) -> impl Iterator<Item = &'static Labelled> {
        self.paper(task).filter(|labelled| !self.marks.contains_key(&labelled.question.id))
    }
}

fn mark(labelled: &Labelled, answer: Answer) -> Result<Mark, Refusal> {
    let Labelled { question, relation, without } = labelled;
    let answer = question.check(answer, &JudgedBy::unexamined(""))?.answer;
    Ok(match without {
        _ if !answer.sure || question.task.relations().last() == Some(&answer.relation) => Mark::Silent,
        _ if answer.relation != *relation => Mark::Wrong,
        // The check has dropped the wording, so no user would see it.
        Some(_) if answer.text.is_empty() => Mark::Silent,
        Some(gone) if answer.text.contains(gone) => Mark::Wrong,
        _ => Mark::Found,
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use helix_bg_core::question::Relation;
    use serde_json::json;

    use super::*;

    fn says(labelled: &Labelled, relation: Relation, sure: bool) -> String {
        let Question { subject, .. } = &labelled.question;
        let kept = labelled
            .without
            .as_ref()
            .map(|gone| subject[0].replace('`', "").replace(gone, "").replace(" .zip", ""));
        json!({ "relation": relation, "sure": sure, "turns": ["t1", "t3"], "text": kept }).to_string()
    }

    fn right(labelled: &Labelled) -> String {
        says(labelled, labelled.relation, true)
    }

    /// Sits `task` as the engine would have it sat, having passed `pair` first if it is another.
    fn sit(short: bool, task: Task, mut reply: impl FnMut(&Labelled) -> String) -> TaskScore {
        let mut sitting = Sitting { short, ..Sitting::default() };
        while let Some(question) = sitting.to_answer(task).first() {
            let labelled = PAPER.iter().find(|labelled| labelled.question.id == question.id).unwrap();
            assert!(
                sitting.mark(
                    &question.id,
                    &if question.task == task { reply(labelled) } else { right(labelled) }
                )
            );
        }
        sitting.score(task)
    }

    #[test]
    fn the_paper_is_long_and_has_few_positives() {
        let pairs: Vec<_> = PAPER.iter().filter(|labelled| labelled.question.task == Task::Pair).collect();
        assert!(
            pairs.len() >= 100 && pairs.iter().filter(|pair| pair.is_positive()).count() * 4 < pairs.len()
        );
        assert_eq!(
            PAPER.iter().map(|labelled| &labelled.question.id).collect::<BTreeSet<_>>().len(),
            PAPER.len()
        );
        for Labelled { question, relation, .. } in pairs {
            let [older, newer] = [0, 1].map(|i| &question.notes[i].note);
            let possible =
                if older.project == newer.project { Relation::Differs } else { Relation::Overrules }
                    != *relation;
            assert!(older.created < newer.created && possible, "{}", older.text);
        }
    }

    #[test]
    fn right_answers_pass_and_one_answer_to_everything_fails() {
        for (task, short) in Task::ALL.map(|task| (task, false)).into_iter().chain([(Task::Pair, true)]) {
            assert_eq!(sit(short, task, right).result, ExamResult::Passed, "{task:?}");
            for &always in task.relations() {
                let score = sit(short, task, |labelled| says(labelled, always, true));
                assert!(score.result == ExamResult::Failed && score.asked < 30, "{always:?}: {score:?}");
            }
        }
    }

    #[test]
    fn doubt_nonsense_and_invented_quotes_fail_early() {
        let doubt = |labelled: &Labelled| says(labelled, labelled.relation, false);
        let invention =
            |labelled: &Labelled| right(labelled).replacen('{', r#"{"quotes": ["never written"], "#, 1);
        for score in [
            sit(false, Task::Pair, doubt),
            sit(false, Task::Pair, invention),
            sit(false, Task::Pair, |_| "Yes!".into()),
        ] {
            assert!(score.result == ExamResult::Failed && score.asked < 30, "{score:?}");
        }
    }

    #[test]
    fn false_claims_lower_the_confidence_and_then_fail() {
        let with_false_claims = |most: usize| {
            let mut made = 0;
            sit(false, Task::Pair, |labelled| {
                made += usize::from(!labelled.is_positive());
                if labelled.is_positive() || made > most {
                    right(labelled)
                } else {
                    says(labelled, Relation::Repeats, true)
                }
            })
        };
        let [none, some, many] = [0, 3, 6].map(with_false_claims);
        assert!(none.confidence > 0.95 && (0.8..0.9).contains(&some.confidence), "{some:?}");
        assert_eq!((some.result, many.result), (ExamResult::Passed, ExamResult::Failed));
    }
}

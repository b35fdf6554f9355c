//! Names each input before a model sees it, so that the parent knows which one caused a crash.

use std::collections::BTreeSet;

use anyhow::Result;
use helix_bg_engine::answerer::{Answerer, Identity, Reply};
use helix_bg_engine::hash;
use helix_bg_engine::model::{Author, Embedder, Judge, Models, Prompt, Skipped, Verdict};
use helix_bg_engine::question::Question;

use super::Message;
use super::child::send;

pub fn guard(models: Models, skip: &BTreeSet<String>) -> Models {
    Models {
        embedder: models.embedder.map(|model| Box::new(Guarded { model, skip: skip.clone() }) as _),
        judge: models.judge.map(|model| Box::new(Guarded { model, skip: skip.clone() }) as _),
        author: models.author.map(|model| Box::new(Guarded { model, skip: skip.clone() }) as _),
        problems: models.problems,
    }
}

pub fn guard_judge(model: Box<dyn Answerer>, skip: &BTreeSet<String>) -> impl Answerer + use<> {
    GuardedJudge { guarded: Guarded { model, skip: skip.clone() }, key: String::new() }
}

struct GuardedJudge {
    guarded: Guarded<dyn Answerer>,
    key: String,
}

struct Guarded<M: ?Sized> {
    model: Box<M>,
    skip: BTreeSet<String>,
}

impl<M: ?Sized> Guarded<M> {
    fn call<T>(&mut self, input: &[&str], call: impl FnOnce(&mut M) -> Result<T>) -> Result<T> {
        let item = hash::hex(input);
        if self.skip.contains(&item) {
            return Err(Skipped.into());
        }
        send(&Message::Item(Some(item)));
        let answer = call(&mut self.model);
        send(&Message::Item(None));
        answer
    }
}

impl Embedder for Guarded<dyn Embedder> {
    fn key(&self) -> String {
        self.model.key()
    }

    fn embed(&mut self, text: &str) -> Result<Vec<f32>> {
        self.call(&[&self.key(), text], |model| model.embed(text))
    }
}

impl Judge for Guarded<dyn Judge> {
    fn key(&self) -> String {
        self.model.key()
    }

    fn judge(&mut self, premise: &str, hypothesis: &str) -> Result<Verdict> {
        self.call(&[&self.key(), premise, hypothesis], |model| model.judge(premise, hypothesis))
    }
}

impl Author for Guarded<dyn Author> {
    fn key(&self) -> String {
        self.model.key()
    }

    fn write(&mut self, prompt: &Prompt) -> Result<String> {
        self.call(&[&self.key(), &prompt.instruction, &prompt.material], |model| model.write(prompt))
    }
}

impl Answerer for GuardedJudge {
    fn identify(&mut self) -> Result<Identity> {
        self.guarded.model.identify().inspect(|identity| self.key.clone_from(&identity.key))
    }

    fn load(&mut self) -> Result<()> {
        self.guarded.model.load()
    }

    fn reply(&mut self, question: &Question) -> Result<Reply> {
        self.guarded.call(&[&self.key, &question.id], |model| model.reply(question))
    }
}

//! The model's own chat template, which is a Jinja program in its file.

use llama_cpp_2::model::{LlamaChatMessage, LlamaModel};
use llama_cpp_2::token::LlamaToken;
use minijinja::{Environment, context};

/// Stands in for the user's words, so that no note ever passes through a template.
const WORDS: &str = "\u{e000}";

/// What comes before and after the words of a user's one turn.
pub struct Frame {
    pub before: Vec<LlamaToken>,
    pub after: Vec<LlamaToken>,
}

impl Frame {
    pub fn of(model: &LlamaModel) -> Option<Self> {
        let (template, vocab) = (model.chat_template(None).ok()?, model.vocab());
        let spelled = |token: LlamaToken| {
            (token.0 >= 0).then(|| vocab.text(token)?.to_str().ok()).flatten().unwrap_or_default()
        };
        // llama.cpp runs no template, but knows many families by their look.
        let by_family = || {
            let message = LlamaChatMessage::new("user".into(), WORDS.into()).ok()?;
            model.apply_chat_template(&template, &[message], true).ok()
        };
        let chat =
            render(template.to_str().ok()?, spelled(vocab.bos()), spelled(vocab.eos())).or_else(by_family)?;
        chat.split_once(WORDS).map(|(before, after)| Self::around(model, before, after))
    }

    pub fn around(model: &LlamaModel, before: &str, after: &str) -> Self {
        let vocab = model.vocab();
        let [mut before, after] = [before, after].map(|text| vocab.tokenize(text.as_bytes(), false, true));
        if vocab.should_add_bos() && before.first() != Some(&vocab.bos()) {
            before.insert(0, vocab.bos());
        }
        Self { before, after }
    }
}

/// The chat up to where the answer itself starts, since a grammar leaves the model no room to think aloud.
fn render(template: &str, bos_token: &str, eos_token: &str) -> Option<String> {
    let mut jinja = Environment::new();
    // Templates are written for the `transformers` library, which sets these.
    jinja.set_trim_blocks(true);
    jinja.set_lstrip_blocks(true);
    jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    // A fixed day keeps the answers the same.
    jinja.add_function("strftime_now", |_format: &str| "2026-01-01");
    let messages = vec![context! { role => "user", content => WORDS }];
    let values =
        context! { messages, bos_token, eos_token, add_generation_prompt => true, enable_thinking => false };
    let mut chat = jinja.render_str(template, values).ok().filter(|chat| chat.contains(WORDS))?;
    if chat.trim_end().ends_with("<think>") {
        chat += "\n</think>\n\n";
    } else if chat.ends_with("<|start|>assistant") {
        chat += "<|channel|>final<|message|>";
    }
    Some(chat)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_is_run_and_the_model_is_led_past_its_thinking() {
        let chat = |template: &str| render(template, "<s>", "</s>").map(|chat| chat.replace(WORDS, "…"));
        let optional = "{{ bos_token }}{% for m in messages %}\n[{{ m.role.upper() }}]{{ m['content'].strip() }}{% endfor %}\
            {% if enable_thinking is defined and enable_thinking is false %}[DIRECT]{% endif %}";
        assert_eq!(chat(optional).unwrap(), "<s>[USER]…[DIRECT]");
        assert_eq!(chat("{{ messages[0].content }}<think>").unwrap(), "…<think>\n</think>\n\n");
        let channels = chat("{{ messages[0].content }}<|start|>assistant").unwrap();
        assert!(channels.ends_with("assistant<|channel|>final<|message|>"));
        assert_eq!((chat("{% broken"), chat("chatml")), (None, None));
    }
}

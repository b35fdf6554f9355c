//! A judge behind the chat API that Ollama, LM Studio and llama-server share.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use helix_bg_core::answerer::{Answerer, Busy, Identity, Reply, Unanswered};
use helix_bg_core::config::JudgeSettings;
use helix_bg_core::hash;
use helix_bg_core::question::Question;
use helix_bg_core::secrets::REDACTED;
use serde_json::{Value, json};
use ureq::http::{Method, Request, StatusCode, Uri, header};
use ureq::{Agent, Proxy};

use super::{LONGEST_REPLY, bounded_schema, complaint};
use crate::web;

const KEY_VARIABLE: &str = "HELIX_BG_JUDGE_KEY";
/// For connecting, and for the list of models.
const PROMPTLY: Duration = Duration::from_secs(10);
const WHILE_LOADING: Duration = Duration::from_secs(2);
const WHILE_LIMITED: Duration = Duration::from_secs(20);
/// A model may think aloud before it answers.
const MOST_TOKENS: u32 = 4096;

pub struct Server {
    /// It ends in `/v1`.
    base: String,
    /// Without any password that the address holds.
    shown: String,
    model: Option<String>,
    time_limit: Duration,
    agent: Agent,
}

/// Who gets the notes if they leave the machine, as a name and in a sentence.
pub fn recipient(settings: &JudgeSettings) -> Option<(String, String)> {
    let address = address(settings).ok()?;
    let host = address.host()?.to_lowercase();
    if !is_loopback(&host) {
        let (scheme, openly) =
            if address.scheme_str() == Some("http") { ("http://", ", unencrypted") } else { ("", "") };
        return Some((format!("{scheme}{host}"), format!("the server at {host}{openly}")));
    }
    let passed_on = settings.model.as_deref().is_some_and(is_in_ollamas_cloud);
    passed_on.then(|| ("ollama.com".into(), "ollama.com, where Ollama runs this model".into()))
}

fn address(settings: &JudgeSettings) -> Result<Uri> {
    let given = settings.address.as_deref().context("set `judge.address` to the server's address")?.trim();
    let scheme = if given.contains("://") { "" } else { "http://" };
    let root = given.trim_end_matches('/').trim_end_matches("/chat/completions").trim_end_matches("/v1");
    let address = format!("{scheme}{root}/v1").parse::<Uri>().ok();
    let is_web =
        |address: &Uri| matches!(address.scheme_str(), Some("http" | "https")) && address.host().is_some();
    address.filter(is_web).context("`judge.address` is not an http:// or https:// address")
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

fn is_in_ollamas_cloud(model: &str) -> bool {
    model.ends_with(":cloud") || model.ends_with("-cloud")
}

impl Server {
    pub fn new(settings: &JudgeSettings) -> Result<Self> {
        let address = address(settings)?;
        let host = address.host().unwrap_or_default();
        // A proxy would take the notes off the machine, and a redirect to someone whom the user has not agreed to.
        let proxy = Proxy::try_from_env().filter(|_| !is_loopback(host));
        let agent = web::client().proxy(proxy).max_redirects(0).timeout_connect(Some(PROMPTLY)).build();
        Ok(Self {
            shown: address.port().map_or(host.into(), |port| format!("{host}:{port}")),
            base: address.to_string(),
            model: settings.model.clone(),
            time_limit: settings.time_per_question(),
            agent: agent.new_agent(),
        })
    }

    fn call(&self, method: Method, path: &str, body: String, limit: Duration) -> Result<Value> {
        let server = format!("the server at {}", self.shown);
        let failed = |error| match error {
            ureq::Error::Timeout(ureq::Timeout::Global) => Unanswered::late(limit).into(),
            ureq::Error::BodyExceedsLimit(_) => anyhow!("{server} sent far more than an answer"),
            error => anyhow!("{server} cannot be reached ({error}). Is it running?"),
        };
        let mut request = Request::builder().method(method).uri(format!("{}/{path}", self.base));
        let key =
            std::env::var(KEY_VARIABLE).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if let Some(key) = &key {
            request = request.header(header::AUTHORIZATION, format!("Bearer {key}"));
        }
        let request = request.header(header::CONTENT_TYPE, "application/json").body(body)?;
        let request = self.agent.configure_request(request).timeout_global(Some(limit)).build();
        let mut response = self.agent.run(request).map_err(failed)?;
        let body = response.body_mut().with_config().limit(LONGEST_REPLY).read_to_vec().map_err(failed)?;
        let (status, json) = (response.status(), serde_json::from_slice::<Value>(&body).unwrap_or_default());
        if status.is_success() {
            return Ok(json);
        }
        let said = json["error"]["message"].as_str().or(json["error"].as_str()).unwrap_or_default();
        let said = key.map_or(said.into(), |key| said.replace(&key, REDACTED));
        let cause = format!("{server} answered {status}: {}", complaint(&said));
        let busy = |cause, usual| Busy { cause, wait: web::wait_asked(response.headers()).unwrap_or(usual) };
        Err(match status {
            StatusCode::SERVICE_UNAVAILABLE => busy(cause, WHILE_LOADING).into(),
            StatusCode::TOO_MANY_REQUESTS => busy(cause, WHILE_LIMITED).into(),
            StatusCode::UNAUTHORIZED => anyhow!("{cause}. {KEY_VARIABLE} must hold its key"),
            // llama-server answers 400 to a prompt beyond its context, and 500 to output that it cannot parse.
            StatusCode::BAD_REQUEST | StatusCode::INTERNAL_SERVER_ERROR => Unanswered(cause).into(),
            _ => anyhow!(cause),
        })
    }

    fn no_chat_api(&self) -> String {
        format!("what answers at {} is not a chat API. Check `judge.address`", self.shown)
    }
}

impl Answerer for Server {
    /// The server is asked, since llama-server answers with whatever it has loaded, under any name.
    fn identify(&mut self) -> Result<Identity> {
        let listed = self.call(Method::GET, "models", String::new(), PROMPTLY)?;
        let listed = listed["data"].as_array().with_context(|| self.no_chat_api())?;
        let ids = || listed.iter().filter_map(|model| model["id"].as_str());
        let has = || complaint(&ids().collect::<Vec<_>>().join(", "));
        ensure!(ids().next().is_some(), "the server at {} has no model", self.shown);
        let model = match &self.model {
            Some(wanted) => {
                ids().find(|id| id == wanted || id.strip_suffix(":latest") == Some(wanted)).with_context(
                    || format!("the server at {} has no model {wanted}. It has: {}", self.shown, has()),
                )?
            }
            None => match ids().collect::<Vec<_>>()[..] {
                [only] if !is_in_ollamas_cloud(only) => only,
                _ => bail!("set `judge.model` to one of the server's models: {}", has()),
            },
        };
        self.model = Some(model.into());
        let name = model.rsplit('/').next().unwrap_or(model).trim_end_matches(".gguf");
        Ok(Identity { key: format!("server-{}", hash::hex([&self.shown, model])), name: complaint(name) })
    }

    fn reply(&mut self, question: &Question) -> Result<Reply> {
        let schema = json!({ "name": "answer", "strict": true, "schema": bounded_schema(question.task) });
        let request = json!({
            "model": self.model,
            "messages": [{ "role": "user", "content": question.prompt() }],
            "temperature": 0,
            "max_tokens": MOST_TOKENS,
            "response_format": { "type": "json_schema", "json_schema": schema },
        });
        let reply = self.call(Method::POST, "chat/completions", request.to_string(), self.time_limit)?;
        let message = reply.pointer("/choices/0/message").with_context(|| self.no_chat_api())?;
        Ok(Reply {
            text: message["content"].as_str().unwrap_or_default().into(),
            tokens: reply["usage"]["total_tokens"].as_u64().unwrap_or_default(),
            dollars: 0.0,
        })
    }
}

//! What the downloads and a judge's server have in common.

use std::time::Duration;

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::http::{HeaderMap, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

pub fn client() -> ConfigBuilder<AgentScope> {
    Agent::config_builder()
        // The bundled roots fail behind a company's own certificate authority.
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .user_agent(concat!("helix-bg/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
}

/// From `Retry-After`, or from the model hub's `RateLimit: "resolvers";r=0;t=20`.
pub fn wait_asked(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let window =
        text("ratelimit").and_then(|limit| limit.split(';').find_map(|part| part.trim().strip_prefix("t=")));
    let seconds = text(header::RETRY_AFTER.as_str())
        .into_iter()
        .chain(window)
        .find_map(|text| text.trim().parse().ok());
    seconds.map(|seconds: u32| Duration::from_secs(seconds.into()))
}

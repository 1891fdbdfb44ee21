//! The pooled HTTP client. No other module names reqwest.

use std::error::Error;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};
use std::{fs, iter};

use fjcd_client::VERSION;
use fjcd_engine::Options;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{Certificate, Client, Proxy, Version, redirect};
use url::Url;

use super::error::JevError;
use crate::config::Config;

/// How long an idle connection is kept. It is under the five minutes or so after which the service closes it.
pub(super) const POOL_IDLE: Duration = Duration::from_secs(240);
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(10);
/// A connection that died while the machine slept is noticed by a ping, so that the retry gets a new one.
const PING: Duration = Duration::from_secs(3);
const MAX_ANSWER_BYTES: usize = 16 << 20;

/// The URL of one of Jev's routes, and the API key to send to it.
#[derive(Clone)]
pub(super) struct Endpoint {
    pub url: Url,
    authorization: HeaderValue,
}

impl Endpoint {
    pub fn new(options: &Options, path: &str) -> Result<Self, JevError> {
        let key = options.key().ok_or(JevError::NoKey)?;
        let header = HeaderValue::try_from(format!("Bearer {key}")).ok().filter(|_| key.is_ascii());
        let mut authorization = header.ok_or(JevError::GarbledKey)?;
        authorization.set_sensitive(true);
        Ok(Self { url: options.endpoint(path)?, authorization })
    }
}

pub(super) struct Response {
    /// Whether this connection can carry parallel requests.
    pub multiplexed: bool,
    /// The body of a success.
    pub body: Result<Vec<u8>, JevError>,
}

pub(super) struct Http {
    config: Config,
    /// Built on first use: that reads the system's certificates, and fails where there are none.
    client: OnceLock<Client>,
}

impl Http {
    pub fn new(config: &Config) -> Self {
        Self { config: config.clone(), client: OnceLock::new() }
    }

    /// One attempt: posts the body, or sends a GET if there is none.
    pub async fn send(&self, endpoint: &Endpoint, body: Option<String>) -> Result<Response, JevError> {
        let client = self.client()?;
        let url = endpoint.url.clone();
        let request = match body {
            Some(body) => client.post(url).header(CONTENT_TYPE, "application/json").body(body),
            None => client.get(url),
        };
        let mut response = request.header(AUTHORIZATION, &endpoint.authorization).send().await.map_err(unreachable)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_ANSWER_BYTES {
                return Err(JevError::NotJev);
            }
        }
        let body = match response.status() {
            status if status.is_success() => Ok(body),
            status => Err(JevError::of_status(status.as_u16(), &body, retry_after(response.headers()))),
        };
        Ok(Response { multiplexed: response.version() == Version::HTTP_2, body })
    }

    fn client(&self) -> Result<&Client, JevError> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let client = self.build()?;
        Ok(self.client.get_or_init(|| client))
    }

    fn build(&self) -> Result<Client, JevError> {
        let failed = |error: reqwest::Error| JevError::Setup(root_cause(&error));
        // This only fails when a provider is installed already.
        #[allow(deprecated, reason = "ring builds in seconds, where the post-quantum provider needs minutes")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // Ignore proxy variables, so that requests take the same route from a command as from the login service.
        let mut builder = (Client::builder().no_proxy())
            .user_agent(format!("fjcd/{VERSION}"))
            .redirect(redirect::Policy::none())
            .timeout(ATTEMPT_TIMEOUT)
            .pool_idle_timeout(POOL_IDLE)
            .http2_keep_alive_interval(PING)
            .http2_keep_alive_timeout(PING);
        if let Some(proxy) = &self.config.proxy {
            builder = builder.proxy(Proxy::https(proxy.clone()).map_err(failed)?);
        }
        if let Some(file) = &self.config.extra_ca {
            let bad = |problem: String| JevError::Setup(format!("extra_ca, {}: {problem}", file.display()));
            let pem = fs::read(file).map_err(|error| bad(error.to_string()))?;
            let certificates = Certificate::from_pem_bundle(&pem).ok().filter(|found| !found.is_empty());
            builder = builder.tls_certs_merge(certificates.ok_or_else(|| bad("it holds no PEM certificate".into()))?);
        }
        builder.build().map_err(failed)
    }
}

fn unreachable(error: reqwest::Error) -> JevError {
    if error.is_timeout() {
        JevError::TimedOut(ATTEMPT_TIMEOUT)
    } else {
        JevError::Unreachable(root_cause(&error.without_url()))
    }
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let number = |name: &str, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
    let date = || httpdate::parse_http_date(text(RETRY_AFTER.as_str())?).ok()?.duration_since(SystemTime::now()).ok();
    number("retry-after-ms", 0.001).or_else(|| number(RETRY_AFTER.as_str(), 1.0)).or_else(date)
}

//! What a service does while its config file has a mistake.
//!
//! If it exited, its manager would start it again and again, and no client would learn why. With the defaults it could
//! erase or store what the file forbids. So it stays, and refuses each request with the mistake.

use std::convert::Infallible;

use axum::Json;
use axum::http::{Request, StatusCode};
use axum::response::IntoResponse;
use axum::serve::Listener;
use fjcd_client::wire::Refusal;
use fjcd_client::{Error, Paths};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::UnixStream;

use crate::config::Config;
use crate::listener::Socket;

/// Reads the file for each connection. The first that finds it mended is left for the daemon to answer.
pub(crate) async fn refuse_until_mended(socket: &mut Socket, paths: &Paths) -> Config {
    loop {
        let connection = socket.accept().await;
        match Config::load(paths) {
            Ok(config) => {
                socket.put_back(connection);
                return config;
            }
            Err(mistake) => drop(tokio::spawn(refuse(connection.0, Error::Start(mistake.to_string()).to_string()))),
        }
    }
}

async fn refuse(stream: UnixStream, reason: String) {
    let answer = |request: Request<Incoming>| {
        let refusal = Refusal { error: reason.clone() };
        async move {
            // Some clients read no answer unless they could send all of their request.
            let mut body = request.into_body();
            while let Some(Ok(_)) = body.frame().await {}
            Ok::<_, Infallible>((StatusCode::SERVICE_UNAVAILABLE, Json(refusal)).into_response())
        }
    };
    // It fails only if the client has left.
    let _ = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service_fn(answer)).await;
}

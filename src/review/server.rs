//! Serves the marking page, to this machine alone.
//!
//! Other users of the machine can reach the port, and so can any web page in the marker's browser.
//! So every path starts with a secret, and a request must name this host, which a page that has
//! pointed its own name at 127.0.0.1 cannot do.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use axum::extract::{Query, Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;

use super::actions::{self, ActionRequest};
use super::publisher::Publisher;
use super::screens::{self, Address, View};
use super::session::Session;
use crate::class::decisions::random_token;
use crate::error::{Doing, Error, Result};
use crate::report::html::student_page;
use crate::text;

const STYLE: &str = concat!(
    include_str!("../../templates/page.css"),
    include_str!("../../templates/review/review.css"),
    include_str!("../../templates/similar/similar.css"),
);
const SCRIPT: &str = concat!(
    include_str!("../../templates/search.js"),
    include_str!("../../templates/review/screen.js"),
    include_str!("../../templates/review/keys.js"),
);

/// Only labcheck's own script can run, even if a student's text were ever left unescaped.
const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

struct Shared {
    session: Mutex<Session>,
    publisher: Publisher,
    port: u16,
    secret: String,
    /// Leads to the secret once. A browser's command line, which holds it, is public on Unix.
    ticket: String,
    ticket_is_used: AtomicBool,
}

type App = State<Arc<Shared>>;

pub struct Server {
    listener: TcpListener,
    shared: Arc<Shared>,
}

impl Server {
    pub fn listen(session: Session, port: u16) -> Result<Server> {
        let doing = format!("listen on port {port} of 127.0.0.1");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).doing(&doing)?;
        listener.set_nonblocking(true).doing(&doing)?;
        let shared = Shared {
            publisher: Publisher::of(&session.settings.root),
            session: session.into(),
            port: listener.local_addr().doing(&doing)?.port(),
            secret: random_token()?,
            ticket: random_token()?,
            ticket_is_used: false.into(),
        };
        Ok(Server { listener, shared: shared.into() })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.shared.port, self.shared.secret)
    }

    pub fn address_for_one_use(&self) -> String {
        format!("http://127.0.0.1:{}/{}", self.shared.port, self.shared.ticket)
    }

    /// Until the process is asked to stop. The reports are then brought up to date.
    pub fn serve(self) -> Result<()> {
        let Server { listener, shared } = self;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let (runtime, (stop, stopped)) = (runtime.doing("start the server")?, mpsc::channel());
        std::thread::scope(|scope| {
            let publisher = scope.spawn(|| shared.publisher.follow(stopped));
            let served = runtime.block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener)?;
                tokio::spawn(axum::serve(listener, routes(&shared)).into_future());
                asked_to_stop().await
            });
            drop((runtime, stop));
            let panicked =
                |_| Error::Internal("it panicked; the message is on standard error".into());
            publisher.join().map_err(panicked)?.and(served.doing("serve the marking page"))
        })
    }
}

/// Ctrl-C, `kill`, or the closing of the terminal.
#[cfg(unix)]
async fn asked_to_stop() -> std::io::Result<()> {
    use std::task::Poll;

    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
    let mut signals = kinds.into_iter().map(signal).collect::<std::io::Result<Vec<_>>>()?;
    std::future::poll_fn(|context| {
        match signals.iter_mut().any(|it| it.poll_recv(context).is_ready()) {
            true => Poll::Ready(Ok(())),
            false => Poll::Pending,
        }
    })
    .await
}

#[cfg(not(unix))]
async fn asked_to_stop() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}

fn routes(shared: &Arc<Shared>) -> Router {
    let at = |name: &str| format!("/{}/{name}", shared.secret);
    let typed = |kind, text| get(async move || ([(header::CONTENT_TYPE, kind)], text));
    let no_secret =
        "This is not the marking page's address. Use the one that `labcheck review` printed.";
    Router::new()
        .route(&format!("/{}", shared.ticket), get(use_ticket))
        .route(&at(""), get(screen))
        .route(&at("act"), post(act))
        .route(&at("version"), get(version))
        .route(&at("page"), get(page))
        .route(&at("file"), get(file))
        .route(&at("review.css"), typed("text/css; charset=utf-8", STYLE))
        .route(&at("review.js"), typed("text/javascript; charset=utf-8", SCRIPT))
        .fallback(async move || (StatusCode::FORBIDDEN, no_secret))
        .layer(middleware::from_fn_with_state(shared.clone(), guard))
        .with_state(shared.clone())
}

async fn guard(State(shared): App, request: Request, next: Next) -> Response {
    let is_ours = |value: &HeaderValue, scheme: &str| {
        // A browser leaves out the usual port.
        let port = if shared.port == 80 { String::new() } else { format!(":{}", shared.port) };
        ["127.0.0.1", "localhost"].iter().any(|host| *value == format!("{scheme}{host}{port}"))
    };
    let headers = request.headers();
    let is_allowed = headers.get(header::HOST).is_some_and(|host| is_ours(host, ""))
        && headers.get(header::ORIGIN).is_none_or(|origin| is_ours(origin, "http://"));
    let mut response = match is_allowed {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, "The marking page answers only to its own host name.")
            .into_response(),
    };
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let is_refusal = matches!(self, Error::Usage(_));
        let status =
            if is_refusal { StatusCode::CONFLICT } else { StatusCode::INTERNAL_SERVER_ERROR };
        (status, text::printable(&self.to_string())).into_response()
    }
}

impl Shared {
    /// As the folder is now.
    fn session(&self) -> Result<MutexGuard<'_, Session>> {
        let mut session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        session.refresh().map(|()| session)
    }
}

async fn use_ticket(State(shared): App) -> Response {
    match shared.ticket_is_used.swap(true, Ordering::Relaxed) {
        false => Redirect::to(&format!("/{}/", shared.secret)).into_response(),
        true => (StatusCode::FORBIDDEN, "This address works once. Use the one in the terminal.")
            .into_response(),
    }
}

async fn screen(State(shared): App, Query(address): Query<Address>) -> Result<Html<String>> {
    let session = shared.session()?;
    screens::draw(&session, &shared.publisher, &View::at(&address, &session), "").map(Html)
}

async fn act(
    State(shared): App,
    Query(address): Query<Address>,
    Json(asked): Json<ActionRequest>,
) -> Result<Html<String>> {
    let mut session = shared.session()?;
    let (view, said) = actions::act(&mut session, &address, asked)?;
    screens::draw(&session, &shared.publisher, &view, &said).map(Html)
}

async fn version(State(shared): App) -> Result<Json<screens::Version>> {
    Ok(Json(screens::Version::of(&*shared.session()?, &shared.publisher)))
}

#[derive(Deserialize)]
struct StudentQuery {
    student: String,
    /// The place of a file among those that are not shown.
    #[serde(default)]
    file: usize,
}

fn gone() -> Error {
    Error::Usage("That is no longer here. Reload the marking page.".into())
}

/// The page that the student will get.
async fn page(State(shared): App, Query(of): Query<StudentQuery>) -> Result<Html<String>> {
    let session = shared.session()?;
    let place = session.with_handle(&of.student).ok_or_else(gone)?;
    let (standing, marked) = session.mark(place)?;
    student_page(&session.students()[place], &standing, &marked.ok_or_else(gone)?, &session.book)
        .map(Html)
}

/// Always as a download, so that the browser runs nothing of it.
async fn file(State(shared): App, Query(of): Query<StudentQuery>) -> Result<Response> {
    let session = shared.session()?;
    let place = session.with_handle(&of.student).ok_or_else(gone)?;
    let unshown = session.mark(place)?.1.ok_or_else(gone)?.readable.unshown;
    let path = unshown.get(of.file).ok_or_else(gone)?;
    let bytes =
        session.book.graded.file_of(&session.settings.root, &session.students()[place], path);
    let bytes = bytes
        .ok_or_else(|| Error::Usage("The work has moved or changed since it was marked.".into()))?;
    let name = deunicode::deunicode(&session.veil(place).text(text::file_name(path)));
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_");
    let kind = (header::CONTENT_TYPE, "application/octet-stream".into());
    Ok(([kind, (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\""))], bytes)
        .into_response())
}

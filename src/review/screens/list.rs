//! Every student's mark, and the files that are ready to upload.

use askama::Template;

use super::Frame;
use super::group::check_of;
use crate::class::decisions::Subject;
use crate::error::Result;
use crate::report::html::evidence::pieces;
use crate::report::html::render;
use crate::result::Points;
use crate::review::publisher::{Published, Publisher};

#[derive(Template)]
#[template(path = "review/list.html")]
struct Screen<'a> {
    frame: Frame<'a>,
    /// What the students who are listed have in common, unless all are.
    shared: Option<String>,
    places: Vec<usize>,
    published: &'a Published,
    is_up_to_date: bool,
}

pub fn draw(frame: Frame, group: Option<&Subject>, publisher: &Publisher) -> Result<String> {
    let session = frame.session;
    let mut places = group.map_or(session.order.clone(), |it| session.members(it).collect());
    if session.settings.is_anonymous {
        places.sort_by_key(|&place| session.summaries[place].number);
    }
    let shared = group.map(|subject| match (subject, check_of(subject)) {
        (Subject::Remark { id }, _) if let Some(it) = session.book.decisions.remark(id) => {
            format!("the remark “{}”", it.text)
        }
        (Subject::Failure { .. }, Some(check)) => format!("this failure of `{check}`"),
        (_, Some(check)) => format!("this wording of `{check}`"),
        _ => "this flag".into(),
    });
    let is_up_to_date = publisher.has_caught_up();
    render(&Screen { frame, shared, places, published: &publisher.published(), is_up_to_date })
}

impl Screen<'_> {
    fn search_key(&self, place: &usize) -> String {
        match self.frame.session.settings.is_anonymous {
            true => self.frame.session.name(*place).to_lowercase(),
            false => self.frame.session.students()[*place].search_key(),
        }
    }
}

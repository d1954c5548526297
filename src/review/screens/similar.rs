//! The class's similar submissions, and one pair of them side by side.

use askama::Template;

use super::{Frame, View};
use crate::class::read_json;
use crate::class::similar::{Author, Pair};
use crate::error::Result;
use crate::report::html::evidence::pieces;
use crate::report::html::render;
use crate::report::html::similar::{Links, Overview, SideBySide};
use crate::review::session::Session;
use crate::review::veil::Veil;
use crate::similarity::Shared;

#[derive(Template)]
#[template(path = "review/similar.html")]
struct Screen<'a> {
    frame: Frame<'a>,
    overview: Option<Overview<'a>>,
    side_by_side: Option<SideBySide<'a>>,
    /// The addresses of the pairs above and below this one in the list.
    neighbours: [Option<String>; 2],
}

impl Links for Session {
    fn student(&self, place: usize) -> (String, String) {
        (self.name(place), View::Student(place).address(self))
    }

    fn pair(&self, pair: &Pair) -> String {
        View::Similar(Some(pair.handle.clone())).address(self)
    }

    fn is_anonymous(&self) -> bool {
        self.settings.is_anonymous
    }

    fn is_marking_page(&self) -> bool {
        true
    }
}

/// With no `handle`, or that of a pair which a regrade has dropped, it draws the overview.
pub fn draw(frame: Frame, handle: Option<&str>) -> Result<String> {
    let (links, similar) = (frame.session, frame.session.book.graded.similar.as_ref());
    let pairs = Vec::from_iter(similar.into_iter().flat_map(|it| it.pairs()));
    let at = pairs.iter().position(|(_, pair)| Some(&*pair.handle) == handle);
    let shared = at.and_then(|at| shared(links, pairs[at].1));
    let side_by_side = at.zip(shared.as_ref()).map(|(at, shared)| {
        let (exercise, pair) = pairs[at];
        SideBySide { exercise, pair, shared, links }
    });
    let neighbour = |step: isize| Some(links.pair(pairs.get(at?.checked_add_signed(step)?)?.1));
    let overview = similar.map(|similar| Overview { similar, links });
    render(&Screen { frame, overview, side_by_side, neighbours: [-1, 1].map(neighbour) })
}

/// A copy may still hold its first author's name, so both names are hidden on both sides.
fn shared(session: &Session, pair: &Pair) -> Option<Shared> {
    let mut shared: Shared = read_json(&session.settings.root.join(pair.shared_file()))?;
    for author in pair.authors.iter().filter(|_| session.settings.is_anonymous) {
        let veils = match author {
            Author::Students(places) => places.iter().map(|it| session.veil(*it)).collect(),
            Author::Earlier { id, name, .. } => {
                vec![Veil::of(&crate::class::Student::new(id, name))]
            }
        };
        for veil in veils {
            shared.texts().for_each(|text| *text = veil.text(text));
        }
    }
    Some(shared)
}

//! The marking page, through the requests that it makes and in a browser.

mod class_decisions;
mod groups;
#[cfg(unix)]
mod in_a_browser;
mod markers;
mod nothing_lost;
mod server;
mod similar;
mod student;

use serde_json::json;

use super::course::*;
use crate::common::{Review, Screen};

const DESIGN: &str = "double/design";

/// A marked class whose lab has one manual line, out of 5.
fn graded(students: &[(&str, &str)]) -> Course {
    let course = Course::of(students);
    course.write("double/lab.toml", format!("{LAB}{MANUAL_LINE}"));
    course.grade("class", &[]).success();
    course
}

impl Course {
    fn review(&self, folder: &str, options: &[&str]) -> Review {
        Review::start(&mut self.command(&[&["review", "--no-open", folder], options].concat()))
    }

    /// Waits until the reports show the page's decisions, and then returns `scores`.
    fn scores_after(&self, page: &Review) -> String {
        page.wait_for_reports();
        self.scores()
    }
}

impl Review {
    /// The screen of the student whose search key starts with `name`.
    #[track_caller]
    fn student(&self, name: &str) -> Screen {
        let row = format!("data-search=\"{name}");
        self.get(&self.get("?view=list").attribute(&row, "href").replace("&#38;", "&"))
    }

    #[track_caller]
    fn mark(&self, screen: &Screen, points: &str) -> Screen {
        self.act(screen, json!({"action": "mark", "check": DESIGN, "points": points}))
    }

    /// Sends an action that has no fields besides its name, such as `done` or `undo`.
    #[track_caller]
    fn act_named(&self, screen: &Screen, action: &str) -> Screen {
        self.act(screen, json!({"action": action}))
    }

    /// Makes a remark on the manual line, and gives it to the student on the screen.
    #[track_caller]
    fn new_remark(&self, screen: &Screen, text: &str, points: &str) -> (Screen, String) {
        let remark = json!({"action": "save-remark", "remark": "", "text": text, "points": points, "check": DESIGN});
        let screen = self.act(screen, remark);
        let id =
            screen.0.split_once(text).unwrap().0.rsplit("id=\"apply-").next().unwrap()[..32].into();
        (screen, id)
    }

    /// Settles a conflict with the choice whose label starts with `words`.
    #[track_caller]
    fn choose(&self, screen: &Screen, words: &str) -> Screen {
        let button = screen
            .0
            .split("data-action=\"choose\"")
            .skip(1)
            .find(|it| it.split_once('>').is_some_and(|(_, shown)| shown.starts_with(words)));
        let button = Screen(button.unwrap_or_else(|| panic!("{}", screen.0)).into());
        let [subject, choice] = ["data-subject", "data-choice"].map(|it| button.attribute("", it));
        self.act(screen, json!({"action": "choose", "subject": subject, "choice": choice}))
    }
}

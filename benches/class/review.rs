//! What a marker waits for on the marking page, in a small class and in a large one.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::marking_page::Review;

const MANUAL_LINE: &str = "[[check]]\nid = 'design'\nkind = 'manual'\npoints = 5\n";
const STEPS: [&str; 3] = ["Saving a mark", "Opening the next student", "Done, which does both"];
const ROUNDS: usize = 5;
const STUDENTS_PER_ROUND: usize = 10;
/// Long enough for the reports' rewriting to start, which then competes with the next steps.
const PAUSE: Duration = Duration::from_millis(350);

/// Gives how many times as long the worst step takes in the second class.
pub fn measure(folder: &Path, sizes: [usize; 2]) -> f64 {
    fs::write(folder.join("double/lab.toml"), format!("{}{MANUAL_LINE}", crate::LAB)).unwrap();
    let pages = sizes.map(|students| half_marked(folder, students));
    let mut times: [[Vec<f64>; 3]; 2] = Default::default();
    for _ in 0..ROUNDS {
        pages.iter().zip(&mut times).for_each(|(page, times)| round(page, times));
    }
    println!(
        "\n{:<26}{:>9}{:>12}  ratio  (medians, and the slowest in 20)",
        "students", sizes[0], sizes[1]
    );
    let mut worst = 0.0;
    for (at, step) in STEPS.iter().enumerate() {
        let [small, large] = times.each_mut().map(|times| {
            times[at].sort_by(f64::total_cmp);
            [0.5, 0.95].map(|share| times[at][(times[at].len() as f64 * share) as usize])
        });
        let ratio = large[0] / small[0];
        println!(
            "{step:<26}{:>6.2} ms{:>9.2} ms{ratio:>7.2}  {:.2} ms, {:.2} ms",
            small[0], large[0], small[1], large[1]
        );
        worst = ratio.max(worst);
    }
    worst
}

/// So that the log and the uploads are as large as they are in the middle of the job.
fn half_marked(folder: &Path, students: usize) -> Review {
    crate::grade(folder, students);
    let mut command = Command::new(env!("CARGO_BIN_EXE_labcheck"));
    let page = Review::start(
        command.args(["review", "--no-open", &students.to_string()]).current_dir(folder),
    );
    (0..students / 2).fold(page.get(""), |screen, _| page.act(&screen, json!({"action": "done"})));
    page.wait_for_reports();
    page
}

/// Undoes its work as it goes, so that the small class does not run out of students.
fn round(page: &Review, times: &mut [Vec<f64>; 3]) {
    let mut screen = page.get("");
    for _ in 0..STUDENTS_PER_ROUND {
        let mut timed = |step: usize, request: &dyn Fn() -> _| {
            std::thread::sleep(PAUSE);
            let (start, screen) = (Instant::now(), request());
            times[step].push(start.elapsed().as_secs_f64() * 1000.0);
            screen
        };
        let mark = json!({"action": "mark", "check": "double/design", "points": "4"});
        timed(0, &|| page.act(&screen, mark.clone()));
        let next = timed(1, &|| page.get(""));
        screen = timed(2, &|| page.act(&next, json!({"action": "done"})));
        (0..2).for_each(|_| screen = page.act(&screen, json!({"action": "undo"})));
    }
    page.wait_for_reports();
}

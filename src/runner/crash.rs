//! Tells from an exit status and standard error what stopped a program, and on which line.

use std::process::ExitStatus;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::error::Error;
use crate::judge::transcript::{Crash, Ending, Limit};
use crate::language::{CrashSigns, Language};
use crate::text;

/// Whether it ended by a signal that no mistake in a program brings about.
pub fn is_killed(status: ExitStatus) -> bool {
    #[cfg(unix)]
    if let Some(number) = std::os::unix::process::ExitStatusExt::signal(&status) {
        use rustix::process::Signal;
        let signal = Signal::from_named_raw(number);
        return matches!(signal, Some(Signal::KILL | Signal::TERM | Signal::INT | Signal::HUP));
    }
    let _ = status;
    false
}

pub fn killed() -> Error {
    Error::Machine("a build or a run was killed from outside. Is memory short?".into())
}

pub fn ending_of(status: ExitStatus) -> Ending {
    let crash = |name: &str, detail: &str| {
        Ending::Crash(Crash { name: name.into(), detail: detail.into(), ..Crash::default() })
    };
    const BAD_MEMORY: &str = "it used a bad pointer or index, or recursed too deeply";
    #[cfg(unix)]
    if let Some(number) = std::os::unix::process::ExitStatusExt::signal(&status) {
        use rustix::process::Signal;
        return match Signal::from_named_raw(number) {
            Some(Signal::XCPU) => Ending::Limit(Limit::CpuTime),
            Some(Signal::XFSZ) => Ending::Limit(Limit::Scratch),
            Some(Signal::SEGV | Signal::BUS) => crash("a segmentation fault", BAD_MEMORY),
            Some(Signal::FPE) => crash("an arithmetic fault", "it most likely divided by zero"),
            Some(Signal::ABORT) => crash("an abort", ""),
            _ => crash(&format!("signal {number}"), ""),
        };
    }
    match status.code() {
        Some(0) => Ending::Normal,
        Some(code) if code as u32 == 0xC000_0005 => crash("an access violation", BAD_MEMORY),
        code => Ending::Status(code.unwrap_or(-1)),
    }
}

static REPORTS: LazyLock<Vec<(Regex, &str, Language)>> = LazyLock::new(|| {
    let of = |language: Language| {
        language.profile().crash_signs().reports.iter().map(move |(pattern, name)| {
            (Regex::new(pattern).expect("a valid pattern"), *name, language)
        })
    };
    Language::ALL.into_iter().flat_map(of).collect()
});

static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([^\s"(/\\][^"(/\\\n]*\.\w+)(?::|", line )([0-9]+)"#).expect("a valid pattern")
});

/// Thread ids, hints about Rust's backtraces and addresses differ from run to run, or mislead.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)\([0-9]+\) (panicked|has over)|^note: run with `RUST_BACKTRACE.*\n| at 0x[0-9a-f]{8,}")
        .expect("a valid pattern")
});

pub fn tidy(errors: &str) -> String {
    NOISE.replace_all(errors, "$1").into_owned()
}

/// Reads standard error to give a failed run its crash's name, advice and line, or to find that it
/// ran out of memory. `files` are the student's own, in which the line is looked for.
pub fn explain(ending: Ending, errors: &str, files: &[String]) -> Ending {
    let mut crash = match &ending {
        Ending::Normal | Ending::Limit(_) => return ending,
        Ending::Status(_) => Crash::default(),
        Ending::Crash(crash) => crash.clone(),
    };
    if CrashSigns::all().filter_map(|signs| signs.out_of_memory).any(|sign| errors.contains(sign)) {
        return Ending::Limit(Limit::Memory);
    }
    let reported = REPORTS
        .iter()
        .find_map(|(report, name, language)| Some((report.captures(errors)?, name, *language)));
    // A signal comes with no report that would give the language away.
    let language = reported.as_ref().map(|it| it.2);
    let language = language.or_else(|| files.iter().find_map(|path| Language::of_path(path)));
    match reported {
        Some((found, name, _)) => {
            let part = |part: &str| found.name(part).map(|part| part.as_str().trim());
            crash.name = part("name").unwrap_or(name).into();
            crash.detail = text::clip(part("detail").unwrap_or(""), 200);
        }
        None if crash.name.is_empty() => return ending,
        None => {}
    }
    crash.advice = language.and_then(|it| it.profile().explain_crash(&crash.name, &crash.detail));
    let trace = CrashSigns::all()
        .find_map(|signs| errors.rfind(signs.cause?))
        .map_or(errors, |cause| &errors[cause..]);
    let mut places = PLACE.captures_iter(trace).filter_map(|found| {
        let named = |file: &&String| {
            let before = found[1].strip_suffix(text::file_name(file));
            before.is_some_and(|before| before.is_empty() || before.ends_with(' '))
        };
        Some((files.iter().find(named)?.clone(), found[2].parse().ok()?))
    });
    let is_last =
        CrashSigns::all().filter_map(|signs| signs.innermost_last).any(|it| errors.contains(it));
    crash.place = if is_last { places.last() } else { places.next() };
    Ending::Crash(crash)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crash(errors: &str) -> (String, String, Option<(String, usize)>) {
        let files = ["src/My Game.java", "a.py", "main.rs"].map(String::from);
        match explain(Ending::Status(1), &tidy(errors), &files) {
            Ending::Crash(crash) => (crash.name, crash.detail, crash.place),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn a_crash_is_placed_in_the_innermost_call_of_the_students_own() {
        let java = "Exception in thread \"main\" java.lang.IllegalArgumentException: bound\n\
                    \tat java.base/java.util.Random.nextInt(Random.java:322)\n\
                    \tat Game.draw(My Game.java:40)\n\tat Game.main(My Game.java:9)\n";
        let place = Some(("src/My Game.java".into(), 40));
        assert_eq!(crash(java), ("IllegalArgumentException".into(), "bound".into(), place));
        let python = "Traceback (most recent call last):\n  File \"a.py\", line 9, in <module>\n    f()\n  \
                      File \"a.py\", line 2, in f\n    g()\n  File \"/lib/data.py\", line 7\nKeyError: 3\n";
        assert_eq!(crash(python), ("KeyError".into(), "3".into(), Some(("a.py".into(), 2))));
        let rust = "\nthread 'main' (81) panicked at main.rs:4:9:\nno card\n";
        assert_eq!(crash(rust), ("a panic".into(), "no card".into(), Some(("main.rs".into(), 4))));
    }

    #[test]
    fn an_exit_status_alone_is_not_a_crash() {
        assert_eq!(explain(Ending::Status(3), "bad input\n", &[]), Ending::Status(3));
    }
}

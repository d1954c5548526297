//! The mistakes in a lab that its syntax does not show.

use super::generate::Generator;
use super::mistakes::Mistakes;
use super::rubric::refers_to;
use super::{CHECKSTYLE, Check, CheckSpec, Demand, Exercise, Judge, Lab, Spec, WORDING};
use crate::exercises;
use crate::judge::compare::{Compare, Comparer, WordingRule};
use crate::judge::wording::WordingJudge;
use crate::language::{Abilities, Drivers, Language};
use crate::result::{Kind, Points};
use crate::text;

/// The first `inherited` checks come from the lab that this one extends.
pub fn exercise(exercise: &Exercise, inherited: usize, mistakes: &mut Mistakes) {
    let spec = &exercise.spec;
    settings(spec, mistakes);
    own_tests(exercise, mistakes);
    results(exercise, mistakes);
    if let Some(contract) = &exercise.contract
        && spec.languages.iter().any(|it| *it != contract.language)
    {
        let mistake = format!(
            "with `[calls]`, students write in the reference's language, {}",
            contract.language
        );
        mistakes.at("languages", mistake);
    }
    spec.program.validate(spec, mistakes);
    super::language::validate(spec, inherited, mistakes);
    if spec.calls.is_some() && !spec.driver.is_empty() {
        mistakes.at("calls", "`[calls]` makes a driver of its own, so the lab cannot have another");
    }
    if exercise.languages().is_empty() {
        mistakes.at("languages", "none of these languages has a driver");
    }
    let is_compared = |check: &Check| check.withheld.is_none() && exercise.needs_reference(check);
    let is_learned = spec.generate.is_some() && (spec.has_results() || spec.has_boundaries());
    if spec.reference.is_none()
        && spec.recorded.is_none()
        && (is_learned || exercise.checks.iter().any(is_compared))
    {
        mistakes.at("generate/input", "generated inputs need a `reference` to give their output");
    }
    for (name, case) in &spec.cases {
        compare(case.compare.as_ref(), &format!("cases/{name}/compare"), mistakes);
        needs(&case.needs, name, exercise, &format!("cases/{name}/needs"), mistakes);
        let is_own_check = exercise.checks.iter().any(|check| check.case() == Some(name));
        let is_marked = case.points.is_some() || case.hint.is_some() || !case.needs.is_empty();
        if is_marked && !is_own_check {
            let mistake = match spec.has_results() {
                true => "each result is a check, so points and hints go under `[results.ID]`",
                false => "a check is judged by all the cases, so points, hints and needs go there",
            };
            mistakes.at(&format!("cases/{name}"), mistake);
        }
        if name.contains(['/', '\\']) || case.output_files.iter().any(|f| f.contains(['/', '\\'])) {
            mistakes.at(&format!("cases/{name}"), "give plain names, with no folder in them");
        }
    }
    let mut worded = Vec::new();
    match spec.wording.as_ref().map(WordingJudge::new) {
        Some(Ok(judge)) => worded.extend(judge.checks().map(String::from)),
        Some(Err(mistake)) => mistakes.at("wording", mistake),
        None => {}
    }
    for id in worded.iter().filter(|id| exercise.check(id).is_none()) {
        mistakes.at("wording", unknown_check(id, exercise));
    }
    for (index, check) in exercise.checks.iter().enumerate() {
        // Implied checks come first, then inherited ones, then those written in this `lab.toml`.
        let written = (index + spec.check.len()).checked_sub(exercise.checks.len() + inherited);
        let key = written.map_or("cases".into(), |index| format!("check/{index}"));
        if exercise.checks[..index].iter().any(|earlier| earlier.id == check.id) {
            mistakes
                .at(&format!("{key}/id"), format!("two checks or cases are named `{}`", check.id));
        }
        if let Some(written) = written.map(|index| &spec.check[inherited + index]) {
            needs(&check.needs, &check.id, exercise, &format!("{key}/needs"), mistakes);
            needs(&written.biased_by, &check.id, exercise, &format!("{key}/biased_by"), mistakes);
            self::check(written, &key, &exercise.languages(), mistakes);
            if let Some(lack) = missing_requirement(written, exercise, &worded) {
                mistakes.at(&key, format!("check `{}` {lack}", check.id));
            }
        }
    }
}

fn settings(spec: &Spec, mistakes: &mut Mistakes) {
    compare(Some(&spec.compare), "compare", mistakes);
    let limits = &spec.limits;
    let times = [limits.cpu_seconds, limits.wall_seconds.unwrap_or(1.0)];
    let sizes = [
        limits.memory_mb,
        limits.output_kb,
        limits.processes,
        limits.scratch_mb,
        limits.stack_mb(),
    ];
    if !times.iter().all(|time| (0.05..=3600.0).contains(time)) {
        mistakes.at("limits", "a time limit is from 0.05 to 3600 seconds");
    }
    if !sizes.iter().all(|size| (1..=65_536).contains(size)) {
        mistakes.at("limits", "a limit on a size or a number is from 1 to 65536");
    }
    if spec.runs == Some(0) {
        mistakes.at("runs", "`runs` must be at least 1");
    }
    if let Some(Err((value, mistake))) = spec.generate.as_ref().map(Generator::new) {
        let key = if value.is_empty() { "input".into() } else { format!("values/{value}") };
        mistakes.at(&format!("generate/{key}"), mistake);
    }
    match spec.referee.as_ref().map(|referee| (&referee.builtin, &referee.program, referee)) {
        Some((Some(name), None, referee)) => {
            if let Err(mistake) = exercises::referee(name, &referee.settings) {
                mistakes.at("referee/builtin", mistake);
            }
        }
        Some((None, Some(_), _)) | None => {}
        Some(_) => mistakes.at("referee/program", "a referee needs one of `program` and `builtin`"),
    }
    #[cfg(feature = "cli")]
    if let Some(name) = spec.reference.as_deref().and_then(|name| name.strip_prefix("builtin:"))
        && !exercises::REFERENCES.contains(&name)
    {
        let hint = text::did_you_mean(name, exercises::REFERENCES);
        mistakes.at("reference", format!("no built-in reference is `{name}`{hint}"));
    }
    for language in spec.driver.keys() {
        let mistake = match language.profile().abilities().drivers {
            Drivers::Supported => continue,
            Drivers::Needless => format!("{language} speaks the protocol itself, with no driver"),
            Drivers::Unsupported => {
                let able = languages_with(|it| it.drivers == Drivers::Supported, "and");
                format!("a driver can be written only for {able}")
            }
        };
        mistakes.at(&format!("driver/{}", language.key()), mistake);
    }
}

fn results(exercise: &Exercise, mistakes: &mut Mistakes) {
    let (spec, rules) = (&exercise.spec, &exercise.spec.compare);
    let picks =
        rules.result_lines.is_some() || rules.result_values.is_some() || rules.last.is_some();
    if spec.referee.is_some() && (spec.has_results() || spec.has_boundaries()) {
        let key = if spec.has_results() { "compare/wording" } else { "generate/boundaries" };
        mistakes.at(
            key,
            "a `[referee]` judges the runs itself, with no results or boundaries to learn",
        );
    } else if spec.has_results() && (picks || !rules.patterns.is_empty()) {
        mistakes.at(
            "compare/wording",
            "free wording finds the results itself, so leave the patterns and `last` out",
        );
    } else if !spec.has_results() && !spec.results.is_empty() {
        mistakes.at(
            "results",
            "`[results]` needs `wording = \"free\"` or `\"marked\"` under `[compare]`",
        );
    }
    // Outdated results may have other ids once `bless` learns them again, so none is checked.
    let Some(stored) = exercise.results.as_ref().filter(|_| exercise.outdated().is_empty()) else {
        return;
    };
    let mut ids: Vec<&str> = stored.content.results.iter().map(|it| it.id.as_str()).collect();
    ids.extend((rules.wording == WordingRule::Marked).then_some(WORDING));
    for (id, result) in &spec.results {
        if !ids.contains(&id.as_str()) {
            let known = text::list(ids.iter().map(|id| format!("`{id}`")), "and");
            mistakes.at(
                &format!("results/{id}"),
                format!("there is no result `{id}`; the lab has {known}"),
            );
        } else if result.name.as_ref().is_some_and(|it| it.trim().is_empty() || it.contains('/')) {
            mistakes
                .at(&format!("results/{id}/name"), "a name cannot be empty, or have a `/` in it");
        }
    }
    if exercise.checks.len() == 1 {
        mistakes.at("results", "every result is skipped, so there is nothing to check");
    }
}

fn languages_with(ability: impl Fn(Abilities) -> bool, joiner: &str) -> String {
    text::list(Language::all_that(|it| ability(it.abilities())), joiner)
}

fn own_tests(exercise: &Exercise, mistakes: &mut Mistakes) {
    for (language, tests) in &exercise.spec.tests {
        let key = format!("tests/{}", language.key());
        if !language.profile().abilities().own_tests {
            let able = languages_with(|it| it.own_tests, "and");
            mistakes.at(&key, format!("students' own tests can be run only in {able}"));
        } else if !exercise.spec.driver.contains_key(language) {
            mistakes.at(&key, format!("tests need a driver for {language}, to name the class"));
        }
        if tests.files().all(|name| exercise.files.contains_key(name)) {
            for (index, faulty) in tests.faulty.iter().enumerate() {
                if let Err(mistake) = tests.text_of(faulty, exercise) {
                    mistakes.at(&format!("{key}/faulty/{index}"), mistake);
                }
            }
        }
    }
}

fn compare(rules: Option<&Compare>, key: &str, mistakes: &mut Mistakes) {
    let Some(rules) = rules else { return };
    if let Err(mistake) = Comparer::new(rules) {
        mistakes.at(key, mistake);
    }
    if key != "compare" && !rules.wording.is_exact() {
        mistakes
            .at(&format!("{key}/wording"), "`wording` is set for the whole lab, under `[compare]`");
    }
    let tolerances = [rules.tolerance, rules.relative_tolerance];
    if !tolerances.into_iter().flatten().all(|tolerance| (0.0..f64::INFINITY).contains(&tolerance))
    {
        mistakes.at(key, "a tolerance is a number from 0 up");
    }
    let picks = rules.result_lines.is_some() || rules.result_values.is_some();
    let is_numeric = tolerances.iter().any(Option::is_some);
    if !rules.patterns.is_empty()
        && (picks || is_numeric || rules.ignore_order || rules.last.is_some())
    {
        let mistake = "`patterns` stand alone: only `ignore_case` and `partial` change them";
        mistakes.at(&format!("{key}/patterns"), mistake);
    }
    if rules.last == Some(0) {
        mistakes.at(&format!("{key}/last"), "`last = 0` would compare nothing");
    }
}

fn unknown_check(id: &str, exercise: &Exercise) -> String {
    let hint = text::did_you_mean(id, exercise.checks.iter().map(|check| check.id.as_str()));
    format!("there is no check `{id}`{hint}")
}

/// Reports each of `needed` that is no check, or that leads back to the check `id`.
fn needs(needed: &[String], id: &str, exercise: &Exercise, key: &str, mistakes: &mut Mistakes) {
    for other in needed {
        let mut reached = vec![other];
        for index in 0.. {
            let Some(next) = reached.get(index) else { break };
            let further = exercise.check(next).into_iter().flat_map(|check| &check.needs);
            let further: Vec<&String> = further.filter(|id| !reached.contains(id)).collect();
            reached.extend(further);
        }
        if exercise.check(other).is_none() {
            // It may be a result that `bless` has yet to learn.
            if !exercise.spec.has_results() || exercise.outdated().is_empty() {
                mistakes.at(key, unknown_check(other, exercise));
            }
        } else if reached.iter().any(|reached| *reached == id) {
            mistakes.at(key, format!("`{id}` needs `{other}`, which leads back to `{id}`"));
        }
    }
}

fn check(check: &CheckSpec, key: &str, languages: &[Language], mistakes: &mut Mistakes) {
    if check.id.is_empty() || check.id.contains(['/', ' ']) {
        mistakes.at(&format!("{key}/id"), "a check needs an `id`, with no space or `/` in it");
    }
    compare(check.compare.as_ref(), &format!("{key}/compare"), mistakes);
    for (name, given, kind) in [
        ("situation", check.situation.is_some(), Kind::Edge),
        ("events", !check.events.is_empty(), Kind::Chance),
        ("distinct", check.distinct.is_some(), Kind::Chance),
        ("leaks", check.leaks.is_some(), Kind::Memory),
        ("free_all", check.free_all, Kind::Memory),
        ("source", check.source.is_some(), Kind::Source),
        ("style", check.style.is_some(), Kind::Style),
        ("tests", check.tests.is_some(), Kind::Tests),
        ("suite", check.suite.is_some() && check.kind != Kind::Edge, Kind::Logic),
    ] {
        if given && check.kind != kind {
            mistakes.at(
                &format!("{key}/kind"),
                format!("a check with `{name}` needs `kind = \"{kind}\"`"),
            );
        }
    }
    if check.distinct.is_some_and(|distinct| !(2..=1000).contains(&distinct)) {
        mistakes.at(&format!("{key}/distinct"), "`distinct` is from 2 to 1000");
    }
    let languages: Vec<Language> =
        languages.iter().copied().filter(|&l| check.applies_to(l)).collect();
    if languages.is_empty() {
        mistakes.at(&format!("{key}/languages"), "the lab allows none of these languages");
    }
    if check.kind == Kind::Memory
        && !languages.iter().all(|it| it.profile().abilities().has_raw_memory)
    {
        let able = languages_with(|it| it.has_raw_memory, "and");
        mistakes.at(&format!("{key}/languages"), format!("a `memory` check is only for {able}"));
    }
    let mut abilities = languages.iter().map(|language| language.profile().abilities());
    let is_java_only = abilities.all(|it| it.own_linter == Some(CHECKSTYLE));
    if let Some(mistake) = check.style.as_ref().and_then(|style| style.mistake(is_java_only)) {
        mistakes.at(&format!("{key}/style"), mistake);
    }
    if let Some(suite) = check.suite.as_ref().filter(|_| check.withheld.is_none()) {
        let own = suite.language().filter(|it| it.profile().abilities().suites.is_some());
        let mistake = match own {
            None => Some(format!(
                "a suite is a test file in {}",
                languages_with(|it| it.suites.is_some(), "or")
            )),
            Some(own) if languages.iter().any(|it| *it != own) => {
                Some(format!("this suite tests only {own}, so leave the check's `languages` out"))
            }
            Some(own) => (suite.helpers.iter().find(|it| !suite.can_use(it)))
                .map(|it| format!("the helper `{it}` is not {own}; name data in `[program] data`")),
        };
        mistake.into_iter().for_each(|mistake| mistakes.at(&format!("{key}/suite"), mistake));
    }
    if check.suite.is_some() && !(check.judged_by.is_empty() && check.situation.is_none()) {
        let mistake = "a `suite` decides its check alone, with no `judged_by` or `situation`";
        mistakes.at(&format!("{key}/suite"), mistake);
    }
    #[cfg(feature = "cli")]
    for mistake in check.source.iter().flat_map(|rules| rules.mistakes(&languages)) {
        mistakes.at(&format!("{key}/source"), mistake);
    }
}

/// Why nothing could decide this check. The text completes "check `ID` ...".
fn missing_requirement(
    check: &CheckSpec,
    exercise: &Exercise,
    worded: &[String],
) -> Option<&'static str> {
    let spec = &exercise.spec;
    let decided =
        !check.judged_by.is_empty() || spec.referee.is_some() || worded.contains(&check.id);
    let languages = exercise.languages().into_iter().filter(|&l| check.applies_to(l));
    let tests: Option<Vec<_>> = languages.map(|language| spec.tests.get(&language)).collect();
    let catches = matches!(check.tests, Some(Demand::CatchOne | Demand::CatchAll));
    let needs_versions = check.tests.is_some_and(Demand::needs_versions);
    Some(match check.kind {
        _ if check.withheld.is_some() => return None,
        _ if check
            .suite
            .as_ref()
            .is_some_and(|it| it.each && it.test_names(&exercise.files).is_empty()) =>
        {
            "asks for `each` test, but none is found in its file; name them in `only`"
        }
        Kind::Build => "cannot be of kind `build`: every exercise has that check already",
        Kind::Memory
            if exercise.cases.is_empty()
                && spec.generate.is_none()
                && spec.referee.is_none()
                && spec.calls.is_none() =>
        {
            "needs runs to watch: cases, `[generate]`, a `[referee]` or `[calls]`"
        }
        Kind::Source if check.source.is_none() => "needs `source` rules",
        Kind::Style if check.style.is_none() => "needs `style`, which names a linter",
        Kind::Tests if check.tests.is_none() => "needs `tests`, which says what it asks",
        Kind::Tests if tests.is_none() => "needs `[tests.LANGUAGE]` for each of its `languages`",
        Kind::Tests if needs_versions && tests.iter().flatten().any(|t| t.correct.is_empty()) => {
            "needs a `correct` version in `[tests.LANGUAGE]`"
        }
        Kind::Tests if catches && tests.iter().flatten().any(|tests| tests.faulty.is_empty()) => {
            "needs `faulty` versions in `[tests.LANGUAGE]`"
        }
        Kind::Chance if spec.referee.is_none() => "needs a `[referee]` to report events",
        _ if check.situation.is_some() && spec.referee.is_none() => "needs a `[referee]`",
        _ if check.judged_by.contains(&Judge::Generated) && spec.generate.is_none() => {
            "needs `[generate]`"
        }
        _ if check.judged_by.contains(&Judge::Cases)
            && exercise.cases.iter().all(|c| c.spec.hidden) =>
        {
            "needs at least one case that is not hidden, in cases/NAME.in"
        }
        Kind::Logic | Kind::Edge | Kind::Wording | Kind::Chance
            if check.suite.is_none() && !decided =>
        {
            "needs `judged_by`, a `[referee]` or `[wording]` lines"
        }
        _ => return None,
    })
}

pub fn lab(lab: &Lab, mistakes: &mut Mistakes) {
    for (index, own) in lab.spec.check.iter().enumerate().take(lab.own_checks.len()) {
        let key = format!("check/{index}");
        check(own, &key, &Language::ALL, mistakes);
        if own.kind != Kind::Manual {
            mistakes.at(&format!("{key}/kind"), "an assignment's own checks are of kind `manual`");
        }
    }
    let checks: Vec<(String, &Check)> = lab.checks().collect();
    for (index, (id, _)) in checks.iter().enumerate().filter(|_| !lab.spec.exercises.is_empty()) {
        if checks[..index].iter().any(|(earlier, _)| earlier == id) {
            mistakes.at("exercises", format!("two checks are named `{id}`"));
        }
    }
    let is_learned =
        lab.exercises.iter().all(|it| !it.spec.has_results() || it.outdated().is_empty());
    for (index, line) in lab.spec.rubric.iter().enumerate() {
        let is_unknown =
            |name: &&String| is_learned && !checks.iter().any(|(id, _)| refers_to(name, id));
        for name in line.checks.iter().filter(is_unknown) {
            let known = checks.iter().flat_map(|(id, check)| [id.as_str(), &check.id]);
            let hint = text::did_you_mean(name, known);
            mistakes
                .at(&format!("rubric/{index}/checks"), format!("there is no check `{name}`{hint}"));
        }
        if line.kinds.is_empty() && line.checks.is_empty() {
            mistakes
                .at(&format!("rubric/{index}/checks"), "a rubric line needs `kinds` or `checks`");
        }
        if line.steps.iter().any(|step| step.percent.max(step.least_earned.unwrap_or(0)) > 100) {
            mistakes.at(&format!("rubric/{index}/steps"), "a share is from 0 to 100");
        }
    }
    for (id, check) in checks.iter().filter(|(_, check)| check.points > Points::ZERO) {
        let lines = lab.spec.rubric.iter().filter(|line| line.holds(id, check.kind)).count();
        if lines != 1 && !lab.spec.rubric.is_empty() {
            mistakes
                .at("rubric", format!("`{id}` has points, so it must be in one line, not {lines}"));
        }
    }
}

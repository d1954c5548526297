//! The verdicts on a student's own tests.

use std::collections::BTreeSet;

use crate::error::{Error, Result};
use crate::judge::unit_test::{TestEnding, TestRun, Tried};
use crate::lab::{Decider, Demand, Exercise, OwnTests};
use crate::language::TestFiles;
use crate::result::{Evidence, ExerciseFindings, Status, Verdict};
use crate::runner::{Testers, Unbuilt};
use crate::submission::{self, Source, Submission};
use crate::text::{self, count};

const MAX_SHOWN_TESTS: usize = 4;

/// Decides the checks on the student's tests. Gives their test file, for the style checks, in a
/// language that keeps tests in a file of their own.
pub fn judge(
    (submission, source): (&Submission, &Source),
    exercise: &Exercise,
    testers: &mut Testers,
    findings: &mut ExerciseFindings,
) -> Result<Option<(String, String)>> {
    let checks = exercise.checks.iter().filter(|check| check.applies_to(source.language));
    let demands = checks.filter_map(|check| match check.decider {
        Decider::OwnTests(demand) => Some((&check.id, demand)),
        _ => None,
    });
    let demands: Vec<_> = demands.collect();
    let spec = exercise.spec.tests.get(&source.language).filter(|_| !demands.is_empty());
    let Some((spec, tester)) = spec.zip(source.language.profile().own_tester()) else {
        return Ok(None);
    };
    let class = &exercise.spec.driver[&source.language].class;
    let (found, marker) = (tester.find(submission, source, exercise, spec), tester.test_marker());
    let faulty =
        spec.faulty.iter().map(|faulty| spec.text_of(faulty, exercise).map_err(Error::Lab));
    let correct = (!spec.correct.is_empty()).then(|| Ok(exercise.text(&spec.correct)));
    let versions: Vec<String> = correct.into_iter().chain(faulty).collect::<Result<_>>()?;
    let tried = match found.files.is_empty() {
        true => Ok(Ok(Tried::default())),
        false => tester.run_student_tests(testers, source, exercise, &found.files, &versions),
    };
    let tried = super::tools::pending_without_tool(tried)?;
    let passes = |id| findings.verdicts.get(id).is_none_or(|it| it.status == Status::Passed);
    let is_own_correct = exercise.checks.iter().filter(|c| c.is_of_runs()).all(|c| passes(&c.id));
    let blocker = |demand| {
        let check = demands.iter().find(|(_, its)| *its == demand);
        check.map_or(String::new(), |(id, _)| format!(": see the check `{id}`"))
    };
    for &(id, demand) in &demands {
        let verdict = match &tried {
            Err(pending) => pending.clone(),
            Ok(Ok(tried)) if !tried.own.is_empty() => {
                let blocker = blocker(Demand::PassCorrect);
                let tests =
                    Tests { spec, class, found: &found, marker, tried, is_own_correct, blocker };
                tests.verdict(demand, &mut findings.attention)
            }
            _ if demand != Demand::Exist => Verdict::new(
                Status::Skipped,
                format!("There are no tests to run{}.", blocker(Demand::Exist)),
            ),
            Ok(Ok(_)) => Verdict::failed("There are no tests", &found.if_no_tests),
            Ok(Err(unbuilt)) => does_not_compile(unbuilt),
        };
        findings.verdicts.insert(id.clone(), verdict);
    }
    Ok(found.files.into_iter().next().filter(|_| found.has_own_file))
}

fn does_not_compile(unbuilt: &Unbuilt) -> Verdict {
    let message = format!("Your tests do not compile. {}", unbuilt.message);
    Verdict::failed("The tests do not compile", message.trim_end())
        .with(super::examine::compiler_says(&unbuilt.printed))
}

struct Tests<'a> {
    spec: &'a OwnTests,
    class: &'a str,
    found: &'a TestFiles,
    /// What is written above each test.
    marker: &'a str,
    tried: &'a Tried,
    /// The student's class passed every check that runs decide.
    is_own_correct: bool,
    /// Names the check that asks for tests that pass on the correct version, if there is one.
    blocker: String,
}

impl Tests<'_> {
    fn verdict(&self, demand: Demand, attention: &mut Vec<String>) -> Verdict {
        let class = self.class;
        match demand {
            Demand::Exist => self.exist(),
            Demand::PassOwn => {
                let failed = self.tried.own.iter().filter(|run| run.ending != TestEnding::Outside);
                self.pass(failed, &format!("your own {class}"), "")
            }
            Demand::PassCorrect => {
                let measured = self.tried.correct.iter().filter(|run| !self.is_outside_task(run));
                let advice = " So the fault is in the test: compare what it expects with the task.";
                let mut verdict = self.pass(measured, &format!("a correct {class}"), advice);
                verdict.message = format!("{}{}", verdict.message, self.unmeasured()).trim().into();
                verdict
            }
            Demand::CatchOne => self.catch_one(attention),
            Demand::CatchAll => self.catch_all(),
        }
    }

    fn exist(&self) -> Verdict {
        match &self.found.misnamed {
            Some(message) => Verdict::failed("The test class is misnamed", message),
            None => Verdict::passed(),
        }
    }

    fn pass<'r>(&self, runs: impl Iterator<Item = &'r TestRun>, on: &str, advice: &str) -> Verdict {
        let failed: Vec<&TestRun> = runs.filter(|run| run.ending != TestEnding::Passed).collect();
        let verb = match failed.len() {
            0 => return Verdict::passed(),
            1 => "fails",
            _ => "fail",
        };
        let message =
            format!("{} of yours {verb} on {on}.{advice}", count(failed.len() as u64, "test"));
        Verdict::failed(format!("A test fails on {on}"), message)
            .with(failed.iter().take(MAX_SHOWN_TESTS).map(|run| run.evidence(&self.found.files)))
    }

    /// Whether a run on the correct version went wrong over something that the task leaves open.
    fn is_outside_task(&self, run: &TestRun) -> bool {
        let passes_on_own = self
            .tried
            .own
            .iter()
            .any(|own| own.name == run.name && own.ending == TestEnding::Passed);
        // `Stack@1` is what a class without a toString of its own gives.
        let prints_it = run.message.contains(&format!("{}@", self.class));
        run.ending == TestEnding::Outside
            || run.ending != TestEnding::Passed
                && (passes_on_own && self.is_own_correct || prints_it)
    }

    /// A sentence on the tests that could not be tried on the lab's versions, or nothing.
    fn unmeasured(&self) -> String {
        let outside = self.tried.correct.iter().filter(|run| self.is_outside_task(run));
        match text::clip(&text::list(outside.map(|run| &run.name), "and"), 300) {
            names if names.is_empty() => names,
            names => format!(
                " Not measured, at no cost, for using more of your {} than the task describes: {names}.",
                self.class
            ),
        }
    }

    /// For each faulty version, the failures of the tests that pass on the correct one.
    fn catches(&self) -> Vec<Vec<&TestRun>> {
        let passing = self.tried.correct.iter().filter(|run| run.ending == TestEnding::Passed);
        let passing: BTreeSet<&String> = passing.map(|run| &run.name).collect();
        let is_known = |name: &str| self.tried.correct.iter().any(|run| run.name == name);
        // A failure outside any one test, as in a class's set-up, is reported under the class's
        // name. The runs on the correct version do not have that name.
        let catches = |run: &&TestRun| {
            run.ending != TestEnding::Passed
                && (passing.contains(&run.name) || !is_known(&run.name))
        };
        self.tried.faulty.iter().map(|runs| runs.iter().filter(catches).collect()).collect()
    }

    /// Whether an assertion failed, or the test crashed on its way to one. For example, `int top =
    /// stack.pop();` crashes on a null before the assertion on `top` is reached.
    fn is_by_assertion(&self, run: &TestRun) -> bool {
        let file = self.found.files.iter().find(|(path, _)| *path == run.file && run.line > 0);
        let asserts_later = file.is_some_and(|(path, text)| {
            let starts_test = |line: &&str| line.contains(self.marker);
            let mut lines = text.lines().skip(run.line - 1);
            let first = lines.next();
            let rest: Vec<&str> =
                first.into_iter().chain(lines.take_while(|line| !starts_test(line))).collect();
            submission::has_assertion(path, &rest.join("\n"))
        });
        run.ending == TestEnding::Asserted || run.ending == TestEnding::Crashed && asserts_later
    }

    fn catch_one(&self, attention: &mut Vec<String>) -> Verdict {
        let (class, catches, unmeasured) = (self.class, self.catches(), self.unmeasured());
        let asserts =
            self.found.files.iter().any(|(path, text)| submission::has_assertion(path, text));
        let is_wrong =
            |run: &TestRun| run.ending != TestEnding::Passed && !self.is_outside_task(run);
        if catches.iter().flatten().any(|run| self.is_by_assertion(run)) {
            return Verdict::passed();
        } else if asserts && !unmeasured.is_empty() {
            attention
                .push(format!("Whether the tests catch a faulty {class} could not be measured."));
            return Verdict::new(Status::Passed, unmeasured.trim());
        } else if asserts && self.tried.correct.iter().any(is_wrong) {
            return self.skipped();
        }
        let usual = "A test must compare what a method returns with what it should return.";
        let advice = self.found.wrong_class.as_deref().unwrap_or(usual);
        let message = format!("No assertion of yours fails on any faulty {class}. {advice}");
        Verdict::failed("The tests assert nothing that can fail", message)
    }

    fn skipped(&self) -> Verdict {
        let message =
            format!("It needs tests that pass on a correct {}{}.", self.class, self.blocker);
        Verdict::new(Status::Skipped, message + &self.unmeasured())
    }

    fn catch_all(&self) -> Verdict {
        let (class, catches, unmeasured) = (self.class, self.catches(), self.unmeasured());
        if catches.is_empty() {
            return self.skipped();
        }
        let faults = |caught: bool| -> Vec<&str> {
            let both = self.spec.faulty.iter().zip(&catches);
            both.filter(|(_, by)| by.is_empty() != caught)
                .map(|(faulty, _)| &*faulty.fault)
                .collect()
        };
        let (caught, missed) = (faults(true), faults(false));
        let message = format!(
            "Your tests catch {} of {} faulty versions of {class}.",
            caught.len(),
            catches.len()
        );
        let Some(first) = missed.first() else { return Verdict::new(Status::Passed, message) };
        let listed = [("Missed", &missed), ("Caught", &caught)].into_iter();
        let listed = listed.filter(|(_, faults)| !faults.is_empty());
        Verdict::failed(
            format!("The tests miss a fault: {first}"),
            format!("{message} Add a test for each one that they miss.{unmeasured}"),
        )
        .with(listed.map(|(caption, faults)| Evidence::Text {
            caption: caption.into(),
            text: faults.join("\n"),
        }))
    }
}

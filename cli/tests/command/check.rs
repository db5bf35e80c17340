use crate::shell::{Reply, row, simtick};

#[test]
fn check_paces_three_loops_and_draws_a_conclusion() {
    let report = Reply::of(simtick("check --rate 500 --for 300ms --json")).json();
    for name in ["plain", "boosted", "asleep"] {
        let trial = &report["loops"][name];
        let lateness = ["p50", "p99", "max"].map(|of| trial[format!("lateness_{of}")].as_f64());
        assert!(lateness.is_sorted() && lateness[2] > Some(0.0), "{trial}");
        assert_eq!(trial["ticks"], 50);
        assert_eq!(trial["punctual"], lateness[1] <= Some(200e-6));
    }
    assert_eq!(report["punctual"], report["findings"][0]["cause"] == "none");

    let text = Reply::of(simtick("check --for 60ms")).succeeds();
    assert_eq!(row(&text, "plain").last(), Some(&"20"));
    assert!(text.contains("At 1000 Hz this machine is") && text.contains("Change:"), "{text}");
}

#[test]
fn a_check_too_short_to_tell_is_refused() {
    Reply::of(simtick("check --rate 10 --for 1")).fails(1, "at least 3.00 s");
}

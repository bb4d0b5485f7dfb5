//! `--all` on a server of three cards. The mock runs no kernel, so no word is ever wrong.

use serde_json::{Value, json};

use super::Machine;
use crate::support::command::{Run, command, memloupe, run};

fn on_server(machine: &Machine, settings: &str, line: &str) -> Run {
    let mut command = command();
    command.env_remove("CUDA_VISIBLE_DEVICES").env_remove("CUDA_LAUNCH_BLOCKING");
    command.env("LD_LIBRARY_PATH", machine.folder.path());
    command.env("MOCK_DRIVER", format!("{settings} cards=3 free-mib=1024"));
    run(command.current_dir(&machine.folder).args(line.split(' ')))
}

fn of_each_card(document: &Value, key: &str) -> Value {
    document["cards"].as_array().unwrap().iter().map(|card| card[key].clone()).collect()
}

#[test]
fn every_card_is_tested_and_the_result_is_read_back() {
    let machine = Machine::new("");
    let tested = on_server(&machine, "", "memtest --all --size 64k --rounds 2 --json --save all.loupe");
    let document = tested.json();
    assert_eq!(tested.status, 0, "{tested:?}");
    assert_eq!(document["headline"], "All 3 cards passed. Card 0: Every word of 64 KiB came back right");
    assert_eq!(of_each_card(&document, "card_index"), json!([0, 1, 2]));
    assert_eq!(of_each_card(&document, "rounds"), json!([2, 2, 2]));

    std::fs::write(machine.file("all.json"), &tested.stdout).unwrap();
    for name in ["all.json", "all.loupe"] {
        let file = machine.file(name).display().to_string();
        assert_eq!(memloupe(&["show", &file, "--json"]).json()["cards"], document["cards"]);
        assert_eq!(memloupe(&["show", &file, "--csv"]).stdout.lines().count(), 1 + 3 * 3);
        let compared = memloupe(&["compare", &file, "--json"]).json();
        assert_eq!(compared["headline"], "All 3 reports agree");
        assert_eq!(compared["reports"][2]["memtest"]["rounds"], 2);
    }
}

#[test]
fn a_card_that_does_not_open_fails_and_the_rest_are_tested() {
    let machine = Machine::new("");
    for (busy, statuses) in [(0, ["fail", "pass", "pass"]), (1, ["pass", "fail", "pass"])] {
        let tested = on_server(&machine, &format!("busy-card={busy}"), "memtest --all --size 64k --json");
        let document = tested.json();
        assert_eq!((tested.status, of_each_card(&document, "status")), (1, json!(statuses)));
        assert_eq!(
            document["headline"],
            format!("1 of 3 cards failed. Card {busy}: The card could not be tested")
        );
        assert!(document["host"].is_string() && document["host"] == document["cards"][2]["host"]);
    }
    let text = on_server(&machine, "busy-card=1", "memtest --all --size 64k --html all.html").stdout;
    for document in [text, std::fs::read_to_string(machine.file("all.html")).unwrap()] {
        assert!(document.contains("Card 1 is busy") && document.contains("Card 2"), "{document}");
    }
}

#[test]
fn the_test_of_one_card_says_that_there_are_others() {
    let machine = Machine::new("");
    let words = "Only one of this host's 3 cards was tested";
    assert!(on_server(&machine, "", "memtest --size 64k").stdout.contains(words));
    assert!(!on_server(&machine, "", "memtest --size 64k --all").stdout.contains(words));
}

#[test]
fn a_slip_in_the_command_blames_no_card() {
    let machine = Machine::new("");
    on_server(&machine, "", "memtest --all --size 5G").assert_refused(2, "5 GiB cannot be tested");
    on_server(&machine, "cards=0", "memtest --all").assert_refused(3, "finds no card");
    for line in ["memtest --all --device sim", "--device sim memtest --all", "--device 1 check --all"] {
        on_server(&machine, "", line).assert_refused(2, "--device");
    }
}

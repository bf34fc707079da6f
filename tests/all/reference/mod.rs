//! docs/reference.md is what scripts/types says. That those match the Lua state is tested in src/engine/script/api.

mod definitions;
mod page;

use definitions::Item;

use crate::harness::repository;

#[test]
fn the_page_is_up_to_date() {
    let path = repository().join("docs/reference.md");
    let fresh = page::write(&definitions::read());
    if std::env::var_os("UPDATE_REFERENCE").is_some() {
        std::fs::write(&path, &fresh).unwrap();
    }
    let is_fresh = std::fs::read_to_string(&path).is_ok_and(|text| text == fresh);
    assert!(is_fresh, "docs/reference.md is stale; run UPDATE_REFERENCE=1 cargo test --test all reference");
}

#[test]
fn every_function_and_alias_is_described() {
    for item in definitions::read().iter().flat_map(|chapter| &chapter.items) {
        match item {
            Item::Function(function) => assert!(!function.doc.is_empty(), "{}", function.name),
            Item::Alias(alias) => assert!(!alias.doc.is_empty(), "{}", alias.name),
            Item::Class(_) => {}
        }
    }
}

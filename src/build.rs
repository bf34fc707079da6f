//! Compiles Lua, and tells cargo what it cannot work out by itself.

use std::path::PathBuf;

const LUA_SETTINGS: &str = include_str!("engine/script/lua/settings.h");

fn main() {
    // The binary embeds these folders.
    println!("cargo::rerun-if-changed=scripts\ncargo::rerun-if-changed=assets");
    build_lua();
    // The limits on nesting allow for the 8 MB of stack that other systems give a program. Windows gives it 1 or 2.
    match ["CARGO_CFG_TARGET_OS", "CARGO_CFG_TARGET_ENV"].map(|name| std::env::var(name).unwrap_or_default()) {
        [system, linker] if system == "windows" && linker == "msvc" => {
            println!("cargo::rustc-link-arg-bins=/STACK:8388608")
        }
        [system, _] if system == "windows" => println!("cargo::rustc-link-arg-bins=-Wl,--stack,8388608"),
        _ => {}
    }
}

/// Builds the stock sources that mlua would, but with our settings.
fn build_lua() {
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    // This script runs whenever an embedded file changes, and Lua need not be compiled again for that.
    let built_with = folder.join("settings.h");
    if !std::fs::read_to_string(&built_with).is_ok_and(|settings| settings == LUA_SETTINGS) {
        let flags = std::env::var("CFLAGS").unwrap_or_default();
        // SAFETY: no other thread is running. The environment is the only way to give lua-src a flag.
        unsafe { std::env::set_var("CFLAGS", format!("{flags} -Isrc/engine/script/lua -DLUA_USER_H=<settings.h>")) };
        lua_src::Build::new().out_dir(&folder).build(lua_src::Lua54);
        std::fs::write(built_with, LUA_SETTINGS).expect("OUT_DIR can be written");
    }
    println!("cargo::rustc-link-search=native={}", folder.join("lib").display());
    // mlua comes later on the linker's command line, so the linker cannot yet tell which parts are needed.
    println!("cargo::rustc-link-lib=static:+whole-archive=lua5.4");
}

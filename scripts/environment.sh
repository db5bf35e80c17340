# Sourced by the other scripts: goes to the project's root, and puts CMake and Ninja on the path.
# One that is missing is installed into build/tools, which needs no root.

cd "$(dirname "${BASH_SOURCE[0]}")/.."
export PATH="$PWD/build/tools/cmake/cmake/data/bin:$PWD/build/tools/ninja/bin:$PATH"
for tool in cmake ninja; do
    command -v $tool >/dev/null || PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --target build/tools/$tool $tool
done

# HELICS is optional. scripts/build uses it once this has been called.
export HELICS_PACKAGE=$PWD/build/tools/helics/helics/install/lib64/cmake/HELICS
install_helics() {
    [ -d "$HELICS_PACKAGE" ] ||
        PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --no-deps --target build/tools/helics helics==3.6.1
}

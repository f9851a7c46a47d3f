/** Reads Kubernetes objects from YAML and JSON files, and remembers where each value stands. */
@NullMarked
package io.nodekeel.cli.manifest;

import org.jspecify.annotations.NullMarked;

/** {@code nodekeel providers}: the cloud plug-ins and their settings. */
@NullMarked
package io.nodekeel.cli.providers;

import org.jspecify.annotations.NullMarked;

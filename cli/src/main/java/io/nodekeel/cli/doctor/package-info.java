/** {@code nodekeel doctor}: a check of the settings against the cloud. */
@NullMarked
package io.nodekeel.cli.doctor;

import org.jspecify.annotations.NullMarked;

/** The test kit for policies and hosts: one snapshot, or a cluster in virtual time. */
@NullMarked
package io.nodekeel.simulator.testkit;

import org.jspecify.annotations.NullMarked;

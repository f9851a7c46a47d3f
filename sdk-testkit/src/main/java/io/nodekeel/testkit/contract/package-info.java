/** The tests that every cloud provider must pass. */
@NullMarked
package io.nodekeel.testkit.contract;

import org.jspecify.annotations.NullMarked;

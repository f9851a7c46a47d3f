/** A policy that scales ahead on a schedule, and its trial on a workload. */
@NullMarked
package io.nodekeel.examples.policy;

import org.jspecify.annotations.NullMarked;

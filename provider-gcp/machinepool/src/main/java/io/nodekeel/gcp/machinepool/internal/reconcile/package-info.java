/** When a pool is reconciled, and in which steps. */
@NullMarked
package io.nodekeel.gcp.machinepool.internal.reconcile;

import org.jspecify.annotations.NullMarked;

/** KAI's admission rules: for typed objects, for manifests, and as a webhook. */
@NullMarked
package io.nodekeel.scheduling.validation;

import org.jspecify.annotations.NullMarked;

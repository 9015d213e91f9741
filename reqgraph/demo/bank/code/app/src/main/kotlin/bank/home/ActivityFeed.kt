package bank.home

import java.time.LocalDate
import java.time.LocalDateTime
import kotlin.math.abs

data class Txn(val postedAt: LocalDateTime, val counterparty: String, val cents: Long)

data class DaySection(val day: LocalDate, val rows: List<Txn>)

class ActivityFeed(private val transactions: List<Txn>) {
    fun sections(query: String = ""): List<DaySection> =
        transactions
            .filter { matches(it, query.trim()) }
            .sortedByDescending { it.postedAt }
            .groupBy { it.postedAt.toLocalDate() }
            .map { DaySection(it.key, it.value) }

    // The search box takes either a shop name or a figure such as 12,50.
    private fun matches(txn: Txn, query: String): Boolean {
        val cents = query.replace(',', '.').toBigDecimalOrNull()?.movePointRight(2)?.toLong()
        return cents == abs(txn.cents) || txn.counterparty.contains(query, ignoreCase = true)
    }
}
